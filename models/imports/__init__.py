"""From a spreadsheet to changes, in one flow for every kind of file.

`table` finds the sheet, its header and its profile, `columns` and `statuses` say what the words
mean, `rows` and `reading` turn cells into values, and `planning` puts these together, with the
questions that remain. `applying` says what each row would do, and `imports` does it.
"""

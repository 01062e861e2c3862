"""From a spreadsheet to changes, in one flow for every kind of file.

`table` finds the sheet and its header, `columns` and `statuses` say what the words mean, `rows`
reads the cells, and `planning` puts these together, with the questions that remain. A module in
`kinds` then says what each row would do, and `imports` applies that in one transaction.
"""

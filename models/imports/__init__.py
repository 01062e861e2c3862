"""From a spreadsheet to drafts.

`files` turns bytes into a `Sheet`, `columns` says what each column means, `planning` makes a draft
or a problem of each row, and `imports` stores the drafts that `duplicates` finds to be new.
"""

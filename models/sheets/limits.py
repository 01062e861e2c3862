"""How much one import may hold."""

FILE_BYTES = 20 * 2**20
ROWS = 20_000
COLUMNS = 256
XLSX_ROWS = 1_048_576

# These bound the time and memory spent on reading.
UNZIPPED_BYTES = 64 * 2**20
SHEETS = 200
CELLS = 2_000_000
CELL_TEXT = 30_000_000  # An xlsx can use one long text in any number of cells.
LINE = 200_000
READING_SECONDS = 25
READING_MEMORY = 2**30

# These bound, in characters, what is written while other people wait for the write lock.
STORED_TEXT = 6_000_000
SEARCHABLE_TEXT = 1_400_000

# The header is looked for among so many rows that are not empty.
TOP_ROWS = 50

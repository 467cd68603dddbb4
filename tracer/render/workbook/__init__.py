"""A Document as an Excel workbook."""

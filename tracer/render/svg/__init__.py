"""Figures as SVG for the page. matplotlib would take longer to load than the rest of the page takes to make."""

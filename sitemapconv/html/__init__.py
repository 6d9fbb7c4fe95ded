"""The charts and templates of the HTML reports."""

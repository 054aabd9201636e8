"""Find the word at fault in a query that failed, and what was meant.

Enter at `errors.pinpoint`. A valid query never loads this package.
"""

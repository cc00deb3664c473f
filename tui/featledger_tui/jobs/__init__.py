"""What the Run tab shows and does. None of it is imported until there is a job, or the tab is opened."""

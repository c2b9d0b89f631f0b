"""What a further analysis declares, so that studies, commands, pages and reports can hold it."""

"""Every git command. Other packages call the operations here, and never `command` itself."""

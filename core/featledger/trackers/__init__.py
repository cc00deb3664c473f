"""Issues from GitHub and Jira, brought into the backlog and kept in step."""

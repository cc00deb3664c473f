"""What is built on the gate: tools that judge a project, and that guide or drive an agent."""

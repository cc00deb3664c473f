"""A throw-away project, a scripted agent, and the story they tell."""

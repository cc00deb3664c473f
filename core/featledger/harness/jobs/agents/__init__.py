"""Run an agent for one turn, and read what it prints."""

from featledger.harness.jobs.agents.presets import PRESETS, agent_in, command_for
from featledger.harness.jobs.agents.reply import OnEvent, Reply
from featledger.harness.jobs.agents.running import run_agent

__all__ = ["PRESETS", "OnEvent", "Reply", "agent_in", "command_for", "run_agent"]

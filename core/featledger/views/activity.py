"""The labels and the text of what an agent or a job did."""

from featledger.model.activity import Activity
from featledger.model.text import spaced
from featledger.views.labels import Label, Tone

# The symbol, tone and meaning of each kind.
_KINDS: dict[str, tuple[str, Tone, str]] = {
    "job": ("●", "busy", ""),
    "said": ("»", "cool", "The agent's own words. They prove nothing."),
    "thought": ("·", "dim", "The agent's reasoning."),
    "read": ("·", "dim", "The agent read a file, or searched."),
    "used": ("·", "dim", "The agent used a tool."),
    "printed": ("·", "dim", "The agent's command printed this."),
    "error": ("!", "warn", "A tool, the model or the client failed."),
    "briefed": ("▶", "busy", "A session began, and the agent was told where the work stands."),
    "wrote": ("+", "dim", "The agent wrote a file."),
    "ran": ("$", "dim", "The agent ran a shell command."),
    "called": ("·", "busy", "The agent called one of featledger's MCP tools."),
    "denied": ("✗", "bad", "It was refused before it happened."),
    "caught": ("✗", "bad", "It was noticed afterwards. Your own edit during a tool call shows here too."),
    "lint": ("!", "warn", "The lint command's errors went back to the agent."),
    "sent_back": ("!", "warn", "The agent was sent back to work."),
    "stopped": ("■", "dim", "The agent stopped."),
    "fault": ("!", "warn", "featledger's own hook failed, and let the agent go on."),
}


def label_activity(activity: Activity) -> tuple[Label, str]:
    """Its label and what that means. A newer featledger may have logged a kind that we do not know."""
    symbol, tone, meaning = _KINDS.get(activity.kind, ("·", "dim", ""))
    return Label(symbol, tone, spaced(activity.kind)), meaning


def substance(activity: Activity) -> str:
    """An activity's text. Of a denial or a catch, only its points: the words around them never vary."""
    if activity.kind not in ("denied", "caught"):
        return activity.text
    points = [text[2:] for text in activity.text.splitlines() if text.startswith("- ")]
    return " ".join(points) or activity.text

"""The real Claude Code and OpenClaw, with only the model scripted. `.ci/hosts` installs and runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autodream.files import BUNDLED
from autodream.history.message import text_parts
from autodream.hosts.claude_code.layout import slug
from autodream.hosts.json_file import JsonFile
from tests.support.model_server import serve

PROGRAMS = os.environ.get("TEST_HOSTS_PATH")
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="TEST_HOSTS_PATH is unset; .ci/hosts installs the hosts")

CORRECTION = "No, we moved deploys to Tuesdays. And no calls before ten, please."
# Long enough for OpenClaw to store it compressed.
LONG_CORRECTION = CORRECTION + " Here is the log." + " All is well." * 400


class Agent:
    """Makes the calls in `todo` and answers. On a notice it loads the skill and follows each last line."""

    def __init__(self, home, shell, load_skill):
        self.home, self.shell, self.load_skill = home, shell, load_skill
        self.todo, self.requests, self.notice, self.dreamt = [], [], None, False

    def __call__(self, request):
        texts = [text for message in request["messages"] for text in self._texts(message["content"])]
        self.requests.append(seen := "\n".join([text_parts(request.get("system")), *texts]))
        if self.todo:
            return self.todo.pop(0)
        notice = re.search(r"\[autodream\] A dream is due.*\n(.*)", seen)
        if not notice or self.dreamt:
            return "Understood."
        if not self.notice:
            self.notice = notice[1]
            return self.load_skill(seen)
        assert "Follow the last line" in seen
        commands = re.findall(r"^.* -m autodream .*--dream .*$", seen, re.MULTILINE)
        if "The dream is over" in seen:
            self.dreamt = True
            return "I have tidied my memory."
        command = commands[-1] if commands else self.notice
        assert len(self.requests) < 40, seen[-2000:]
        plan = f" <<'PLAN'\n{json.dumps(self.home.plan())}\nPLAN" if " apply " in command else ""
        return self.shell, {"command": command + plan}

    @staticmethod
    def _texts(content):
        parts = content if isinstance(content, list) else [{"text": content}]
        return [part.get("text") or text_parts(part.get("content")) for part in parts]


def launch(home, program, *words, cwd=None, path="", **variables):
    environment = {"HOME": str(home.folder), "PATH": f"{path}{PROGRAMS}:/usr/bin:/bin"} | variables
    command = [shutil.which(program, path=PROGRAMS), *map(str, words)]
    done = subprocess.run(
        command,
        cwd=cwd or home,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def claude(home, url, *words, **options):
    quiet = dict.fromkeys(
        ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"], "1"
    )
    return launch(
        home, "claude", *words, ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="made-up", **quiet, **options
    )


def sessions(home):
    return json.loads(home.run("status", "--json").stdout)["sessions"]


def check_the_dream(home, agent, before):
    assert agent.dreamt
    lines = (home.host.root / "logs/autodream.jsonl").read_text().splitlines()
    assert [json.loads(line)["event"] for line in lines] == ["applied"] * 5 + ["held", "recorded"]
    history = home.host.read_history(None)
    assert not history.skipped
    assert history.agent_lines[home.theirs] == {"- I like long lists."}
    for echo in ("tidied", "autodream", "Follow the last line", "Fridays"):
        assert not [message for message in history.messages if echo in message.text]
    assert "Deploys go out on Tuesdays." in agent.requests[-1]
    assert "src/ holds" not in agent.requests[-1]
    assert home.run("doctor").returncode == 0
    assert home.run("undo").returncode == 0
    assert home.memory() == before


@pytest.mark.parametrize(
    "ways", [{"install"}, {"plugin"}, {"install", "plugin"}], ids=lambda ways: "+".join(sorted(ways))
)
def test_claude_code_loads_the_skill_fires_the_gate_and_dreams(make_home, ways):
    home = make_home("claude-code")
    agent = Agent(
        home, "Bash", lambda seen: ("Skill", {"skill": re.search(r"- ([\w:]*autodream): Tidies", seen)[1]})
    )
    with serve(agent) as url:

        def turn(*words, cwd=None):
            tools = ("--allowedTools", "Bash,Edit,Skill")
            claude(home, url, "-p", *words, *tools, cwd=cwd, path=f"{Path(sys.executable).parent}:")

        if "plugin" in ways:
            for name in (".claude-plugin", "hooks", "skills"):
                shutil.copytree(BUNDLED / name, (source := home.folder / "checkout") / name, symlinks=True)
            claude(home, url, "plugin", "validate", source, "--strict")
            claude(home, url, "plugin", "marketplace", "add", source)
            claude(home, url, "plugin", "install", "autodream@autodream")
        if "install" in ways:
            assert home.run("install").returncode == 0
        edit = {"old_string": "customers.", "new_string": "customers.\n- I like long lists."}
        agent.todo = [("Edit", {"file_path": str(home.file(home.theirs)), **edit})]
        turn("Note something.")
        turn(CORRECTION)
        turn("And another thing.", "--continue", "--fork-session")
        (deep := home.path / ("é😀" + "a" * 200)).mkdir()
        turn("Hello from below.", cwd=deep)
        assert (home.folder / ".claude/projects" / slug(str(deep))).is_dir()
        turn("Hello.")
        assert (sessions(home), agent.notice) == (4, None)
        before = home.memory()
        turn("Hello again.")
        agent.dreamt or turn("Hello once more.")  # The hook can run before its own prompt is on disk.
        assert agent.requests[-1].count("[autodream] A dream is due") == 1
        turn("What is new?")
    assert "A dream is due" not in agent.requests[-1]
    check_the_dream(home, agent, before)


def test_openclaw_loads_the_skill_fires_the_gate_and_dreams(make_home):
    home = make_home("openclaw")
    agent = Agent(
        home, "exec", lambda seen: ("read", {"path": re.search(r">([^<>]*/autodream/SKILL.md)<", seen)[1]})
    )
    home.write("autodream.toml", "min_sessions = 2\n")
    with serve(agent) as url:
        model = {"id": "scripted", "name": "scripted", "contextWindow": 200_000, "maxTokens": 4000}
        provider = {
            "baseUrl": f"{url}/v1",
            "apiKey": "made-up",
            "api": "openai-completions",
            "models": [model],
        }
        config = JsonFile(home.config)
        config.add(("update", "checkOnStart"), False)
        config.add(("models",), {"catalogRefresh": {"enabled": False}, "providers": {"local": provider}})
        config.add(("agents", "defaults", "model"), {"primary": "local/scripted"})
        config.save()
        assert home.run("install").returncode == 0

        def turn(session, text):
            quiet = dict.fromkeys(["OPENCLAW_OFFLINE", "OPENCLAW_NO_AUTO_UPDATE", "DO_NOT_TRACK"], "1")
            words = ("agent", "--local", "--agent", "main", "--session-id", session, "--message", text)
            launch(home, "openclaw", *words, **quiet)

        edit = {"oldText": "customers.", "newText": "customers.\n- I like long lists."}
        agent.todo = [("edit", {"path": home.theirs, "edits": [edit]})]
        turn("first", LONG_CORRECTION)
        assert (sessions(home), agent.notice) == (1, None)
        before = home.memory()
        turn("second", "Hello.")
        agent.dreamt or turn("second", "Hello again.")
        turn("third", "What is new?")
    assert "A dream is due" not in agent.requests[-1]
    check_the_dream(home, agent, before)

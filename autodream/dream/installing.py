"""Installing into a home, and taking the installation out."""

from autodream.hosts.home import Home


def install(home: Home) -> list[str]:
    report = home.host.install()
    home.prepare()
    return report


def uninstall(home: Home) -> list[str]:
    removed = home.host.uninstall() or [f"Nothing of ours is installed in {home.path}."]
    return [*removed, f"Memory, the log and the data that undo needs ({home.data}) are kept."]

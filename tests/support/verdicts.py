"""The CIS checks that a profile leaves failing, as the manual lists them."""

BY_STRICT_ALONE = {"1.1.9", "1.2.11", "4.1.3", "5.1.5", "5.2.6", "5.2.7", "5.2.8", "5.2.9", "5.3.2"}


def left_open(cluster, profile):
    always = {"4.2.7", "5.5.1", *(["1.2.11"] if cluster.settings.get("download_run_once") else [])}
    return always if profile == "cis_strict" else always | BY_STRICT_ALONE


def with_verdict(report, verdict):
    return {control["id"] for control in report["controls"] if control["verdict"] == verdict}

"""The client's retries and rate limits, and where its token comes from and goes."""

import re
import socket
import ssl
import subprocess

import pytest
from fake_github.matrix import Matrix
from fake_github.server import TOKEN, Reply, refusal
from mocks import Clock


@pytest.fixture
def run(github):
    return Matrix(github, {"b200": "passed"}).start().finish()


@pytest.fixture
def host(github):
    return github.url.removeprefix("http://")


@pytest.mark.parametrize("fault", [500, 502, "drop", Reply(200, b"<html>sign in</html>")])
def test_a_transient_fault_does_not_end_the_watch(user, github, run, fault):
    github.fail("/jobs", fault, times=2)
    assert "trying again in" in user.watch(run, "-v").text


def test_a_request_that_hangs_is_sent_again_at_its_deadline(user, github, run):
    clock = Clock(user.project)
    github.fail("/jobs", lambda _: clock.set(skip=20) or "hang", times=2)
    outcome = user.watch(run, "-v", env={"GRIDCI_HTTP_TIMEOUT": "20s"})
    assert outcome.text.count("trying again in") >= 2


def test_a_lasting_outage_exits_3_and_says_how_to_resume(user, github, run):
    github.fail("/jobs", 503, times=1000)
    process = user.project.gridci("watch", run.id, "--poll", "1ms", status=3)
    assert "with 503" in process.stderr and f"watch {run.id}" in process.stdout
    assert len(github.seen("/jobs")) == 20


def test_a_server_that_was_never_there_is_soon_given_up_on(user):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        process = user.project.gridci(
            "watch", 1, "--poll", "2ms", "-v", status=3, env={"GITHUB_API_URL": url}
        )
    assert process.stdout.count("trying again") == 2 and "connect" in process.stderr


@pytest.mark.parametrize(
    "limit, wait",
    [
        (None, "(29m5.s|30m)"),
        (refusal(429, "Slow down", retry_after=90), "1m30s"),
        (refusal(403, "You have exceeded a secondary rate limit"), "1m"),
    ],
)
def test_a_rate_limit_is_explained_and_waited_for(user, github, run, limit, wait):
    def exhaust(_):
        github.remaining, github.reset = 0, int(github.now()) + 1800

    github.skew = 86400
    github.fail("", limit or exhaust)
    with user.session("watch", run.id) as session:
        session.says("has reached a rate limit")
        session.process.terminate()
        session.end(143)
    assert re.search(f"trying again in {wait}\n", session.text)
    assert len(github.requests) == 1


def test_it_goes_on_when_the_limit_is_reset(user, github, run):
    def exhaust(_):
        github.remaining, github.reset = 0, github.now() + 0.5
        headers = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": github.reset}
        return refusal(403, "API rate limit exceeded", **headers)

    github.fail("/jobs", exhaust)
    user.watch(run)
    assert sum(request.reply.status == 403 for request in github.requests) == 1


@pytest.mark.parametrize(
    "reply, words",
    [
        (refusal(401, "Bad credentials"), "the token from GH_TOKEN is wrong or has expired"),
        (refusal(403, "Resource not accessible"), "probably lacks actions: write"),
        (refusal(403, "No", x_accepted_github_permissions="a=write"), "probably lacks a=write"),
        (refusal(403, "SAML", x_github_sso="required"), "single sign-on"),
        (refusal(404, "Not Found"), "the workflow is not on the default branch"),
        (refusal(422, "Unexpected inputs provided"), "provided): the ref must be a branch or tag"),
        (refusal(400, f"Bad header: Bearer {TOKEN}"), "Bearer ****"),
    ],
)
def test_a_refusal_gets_its_likely_cause_and_is_not_repeated(user, github, run, reply, words):
    github.fail("POST", reply, times=9)
    message = user.fails("dispatch")
    assert words in message and TOKEN not in message
    assert len(github.seen("POST")) == 1
    assert not list((user.project / ".gridci/dispatches").iterdir())


def test_the_token_goes_to_the_api_alone(user, github, run):
    github.fail("/blob/", 503)
    outcome = user.dispatch("-v")
    assert github.storage_requests
    assert not any("Authorization" in request.headers for request in github.storage_requests)
    assert TOKEN not in outcome.text and "sig=" not in outcome.text
    files = [path for path in user.project.folder.rglob("*") if path.is_file()]
    assert files and not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_a_redirect_keeps_the_token_only_for_a_move_within_the_api(user, github, run):
    moved = f"/repos/acme/kernels/actions/runs/{run.id}"
    github.fail(f"{moved}$", Reply(301, headers={"Location": github.url + moved}))
    user.watch(run)

    elsewhere = []
    other = github.listen(lambda request: elsewhere.append(request) or Reply(200, run.to_json()))
    github.fail(f"{moved}$", Reply(301, headers={"Location": other + moved}))
    user.watch(run)
    assert ["Authorization" in request.headers for request in elsewhere] == [False]


@pytest.fixture
def authority(project, github, need):
    """Puts the API behind TLS, and gives the certificate."""
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=127.0.0.1"
    command = [need("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=project.folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(project / "ca.pem", project / "key.pem")
    api = github.listeners[0]
    api.socket = context.wrap_socket(api.socket, server_side=True)
    github.url = github.url.replace("http:", "https:")
    project.variables.update(github.variables, SSL_CERT_FILE="", CURL_CA_BUNDLE="")
    return project / "ca.pem"


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_it_is_named(user, authority, run, variable):
    assert "SSL_CERT_FILE names" in user.fails("watch", run.id, status=3)
    user.watch(run, env={variable: authority})


def test_a_redirect_out_of_tls_is_not_followed(user, github, authority, run):
    github.fail("", Reply(302, headers={"Location": "http://127.0.0.2:1/"}))
    assert "with 302" in user.fails("watch", run.id, env={"SSL_CERT_FILE": authority})


def test_a_redirect_to_a_file_and_a_link_to_another_host_are_not_followed(user, github, run):
    elsewhere = []
    other = github.listen(elsewhere.append)
    jobs = {"total_count": 3, "jobs": [job.to_json() for job in run.jobs]}
    github.fail("/jobs", Reply(200, jobs, {"Link": f'<{other}/page2>; rel="next"'}))
    user.watch(run)
    assert not elsewhere

    own = user.project.write("run.json", "{}")
    github.fail("", Reply(302, headers={"Location": own.as_uri()}))
    assert "with 302" in user.fails("watch", run.id)


@pytest.mark.parametrize(
    "variables",
    [
        {"GH_TOKEN": TOKEN, "GITHUB_TOKEN": "wrong"},
        {"GH_TOKEN": "", "GITHUB_TOKEN": TOKEN + "\n"},
        {"GH_TOKEN": "wrong", "GH_ENTERPRISE_TOKEN": TOKEN, "GITHUB_ENTERPRISE_TOKEN": "wrong"},
        {"GH_REPO": "", "GITHUB_REPOSITORY": "acme/kernels"},
    ],
)
def test_variables_rank_as_in_gh(user, run, variables):
    user.watch(run, env=variables)


def test_without_a_variable_gh_is_asked_for_its_login(user, github, run, host):
    project = user.project
    project.variables.update(GH_TOKEN="", PATH=project / "bin")
    assert "no token for 127.0.0.1" in user.fails("watch", run.id)
    project.script("bin/gh", "echo no oauth token; exit 1")
    assert "no token for 127.0.0.1" in user.fails("watch", run.id)
    project.script("bin/gh", f'test "$*" = "auth token --hostname {host}" && echo {TOKEN}')
    user.watch(run, status=0)


def test_a_host_that_only_a_remote_names_gets_no_token(user, github, host):
    user.clone("main", remote=f"https://{host}/acme/kernels.git")
    user.project.script("bin/gh", 'test "$GH_ENTERPRISE_TOKEN" && echo "$GH_ENTERPRISE_TOKEN"')
    variables = {"GITHUB_API_URL": "", "GH_REPO": "", "GH_ENTERPRISE_TOKEN": TOKEN}
    variables["PATH"] = user.project / "bin"
    assert f"no token for {host}" in user.fails("watch", 1, env=variables)


@pytest.mark.parametrize(
    "variables, words",
    [
        ({"GH_TOKEN": "two\r\nX-Lines: 1"}, "is not a single word"),
        ({"GITHUB_API_URL": "127.0.0.1"}, "is not a URL"),
        ({"GH_REPO": ""}, "give --repo"),
        ({"GRIDCI_HTTP_TIMEOUT": "soon"}, "is not a time"),
    ],
)
def test_a_wrong_variable_is_refused(user, github, variables, words):
    assert words in user.fails("watch", 1, env=variables)
    assert not github.requests

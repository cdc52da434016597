// Like the real action, it takes a tarball where there is no git, and leaves no credentials here.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { getInput } from "@actions/core";

const { GITHUB_API_URL, GITHUB_REF, GITHUB_REPOSITORY, GITHUB_SERVER_URL } = process.env;
const commit = getInput("ref") || process.env.GITHUB_SHA;
const git = (...words) => execFileSync("git", words, { stdio: "inherit" });

mkdirSync(getInput("path") || ".", { recursive: true });
process.chdir(getInput("path") || ".");
if (spawnSync("git", ["--version"]).error) {
  const reply = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/tarball/${commit}`, {
    headers: { Authorization: `Bearer ${getInput("token")}` },
  });
  const input = Buffer.from(await reply.arrayBuffer());
  execFileSync("tar", ["-xz", "--strip-components=1", "--no-same-owner"], { input });
} else {
  const depth = Number(getInput("fetch-depth"));
  git("init", "--quiet");
  git("remote", "add", "origin", `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`);
  if (depth) git("fetch", "--quiet", `--depth=${depth}`, "origin", commit);
  else git("fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*", GITHUB_REF);
  git("checkout", "--quiet", "--detach", commit);
}

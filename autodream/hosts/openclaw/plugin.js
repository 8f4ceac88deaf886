// Written by `autodream install`, which overwrites changes.
import { execFile } from "node:child_process";
import { readFile, realpath } from "node:fs/promises";
import { promisify } from "node:util";

// A dream prints private memory, and needs the main agent's tools.
const NO_PLACE_TO_DREAM = /:(?:group|channel|subagent):|dreaming-narrative/;

export default {
  id: "autodream",
  name: "autodream",
  register(api) {
    api.on("before_prompt_build", async (_event, { workspaceDir, sessionKey = "", trigger }) => {
      if (!workspaceDir || trigger === "memory" || NO_PLACE_TO_DREAM.test(sessionKey)) return;
      const { gates } = JSON.parse(await readFile(new URL("gates.json", import.meta.url), "utf8"));
      const [program, ...words] = gates[await realpath(workspaceDir)] ?? [];
      if (!program) return;
      const { stdout } = await promisify(execFile)(program, words, { timeout: 14_000 });
      if (stdout.trim()) return { appendContext: stdout.trim() };
    });
  },
};

/** The sweep, asked for a batch at a time, so that it can stop and the maze stays live. */
import { useEffect, useRef, useState } from "preact/hooks";
import type { Queue } from "../../kit/queue";
import { runtime } from "../../runtime/client";
import { type Findings, PAGE, type Setting } from "./answers";

export function useSweeping(setting: Setting, blank: Findings, python: Queue) {
  const key = JSON.stringify(setting);
  const [found, setFound] = useState({ key, findings: blank });
  const [running, setRunning] = useState(false);
  const attempt = useRef(0);
  const findings = found.key === key ? found.findings : blank;

  function cancel(): void {
    attempt.current++;
    setRunning(false);
  }
  useEffect(() => cancel, [key]);

  function start(): void {
    const mine = ++attempt.current;
    const ask = (batches: number) =>
      python.run("sweep", async () => {
        if (attempt.current !== mine) return;
        setRunning(true);
        const next = await runtime
          .call<Findings>(`${PAGE}:sweep`, { setting, batches })
          .catch((error) => {
            setRunning(false);
            throw error;
          });
        if (attempt.current !== mine) return;
        setFound({ key, findings: next });
        if (next.episodes < next.total) ask(next.batches + 1);
        else setRunning(false);
      });
    setRunning(true);
    ask(findings.batches + 1);
  }
  return { findings, running, finished: findings.episodes === findings.total, start, cancel };
}

export type Sweeping = ReturnType<typeof useSweeping>;

/** The Copy link button. */
import { useEffect, useRef, useState } from "preact/hooks";

const SAID_MS = 2500;

/** `href` is asked at the moment of the click. Without a clipboard, the link is shown selected. */
export function CopyLink({ href, look = "" }: { href(): string | Promise<string>; look?: string }) {
  const [copied, setCopied] = useState(false);
  const [shown, show] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), SAID_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [shown]);
  const copy = async () => {
    const address = await href();
    try {
      await navigator.clipboard.writeText(address);
      setCopied(true);
    } catch {
      show(address);
    }
  };
  return (
    <>
      <button type="button" class={`copy-link ${look}`} aria-live="polite" onClick={copy}>
        {copied ? "Link copied" : "Copy link"}
      </button>
      {shown && (
        <input
          ref={input}
          readOnly
          aria-label="Copy this link"
          value={shown}
          onBlur={() => show("")}
        />
      )}
    </>
  );
}

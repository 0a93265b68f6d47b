/** Text that has been typed but not yet taken. It survives Python's answers, a reload and Back. */
import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { recall, remember } from "../kit/storage/memory";

/** What a view does for its fields. */
export interface Desk {
  /** Whose fields these are, such as a model's id. */
  scope(): string;
  /** A field holds text that is not taken yet: "" while it is typed, or why it was refused. */
  report(field: string, state: string | undefined): void;
  /** Resolves once what has been taken is in the store. */
  stored(): Promise<unknown>;
}

export const DeskContext = createContext<Desk | undefined>(undefined);

/** Taken, and remembered only until the store has it. */
const taken = new Set<string>();

type Typed = { currentTarget: HTMLInputElement | HTMLTextAreaElement };

/** `name` is unique in the view, and `label` names the field in a refusal. */
export function useTyping(
  name: string,
  label: string,
  value: string,
  commit: (text: string) => Promise<unknown>,
) {
  const desk = useContext(DeskContext) as Desk;
  const keyNow = () => `typing:${desk.scope()}:${name}`;
  const own = useRef({ key: keyNow(), dirty: false }).current;
  const [typed, setTyped] = useState(() =>
    taken.has(own.key) ? undefined : recall<string>(own.key, "tab"),
  );
  const [refusal, setRefusal] = useState("");
  const discard = () => {
    own.dirty = false;
    remember(own.key, undefined, "tab");
    desk.report(name, undefined);
    setTyped(undefined);
    setRefusal("");
  };
  const apply = async (text: string) => {
    const { key } = own;
    own.dirty = false;
    try {
      await commit(text);
    } catch (error) {
      const { message } = error as Error;
      setRefusal(message);
      return desk.report(name, `${label}: ${message}`);
    }
    if (own.dirty) return;
    setTyped((now) => (now === text ? undefined : now));
    setRefusal("");
    desk.report(name, undefined);
    taken.add(key);
    await desk.stored();
    if (taken.delete(key)) remember(key, undefined, "tab");
  };
  useLayoutEffect(() => {
    if (typed !== undefined) apply(typed);
    return () => desk.report(name, undefined);
  }, []);
  // A browser fires no `change` when a number is typed over itself, but that too is typing.
  const finish = ({ currentTarget }: Typed) => own.dirty && apply(currentTarget.value);
  const props = {
    value: typed ?? value,
    autocomplete: "off",
    spellcheck: false,
    "data-refused": !!refusal,
    onInput: ({ currentTarget: { value: text } }: Typed) => {
      if (own.key !== keyNow()) remember(own.key, undefined, "tab");
      [own.key, own.dirty] = [keyNow(), true];
      taken.delete(own.key);
      remember(own.key, text, "tab");
      desk.report(name, "");
      setTyped(text);
      setRefusal("");
    },
    onChange: finish,
    onBlur: finish,
    onKeyPress: (event: KeyboardEvent & Typed) =>
      event.key === "Enter" && event.currentTarget.localName === "input" && finish(event),
    onKeyUp: (event: KeyboardEvent) => event.key === "Escape" && discard(),
  };
  return { props, refusal, discard, untouched: typed === undefined };
}

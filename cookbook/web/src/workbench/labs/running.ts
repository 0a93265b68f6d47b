/** The run that is open in Labs. Queued jobs outlive a drawing, so they read the present here. */
import type { Kept } from "../kept";
import type { Learned } from "../learned";
import type { ModelFile } from "../sources";
import { advance, begun, type Moment, type Order, type Setup } from "./episode";

export class Running {
  run!: Kept;
  setup!: Setup;
  moment!: Moment;
  learned: Learned[] = [];
  agent = 0;
  hurrying = false;
  notice = "";

  constructor(readonly changed: () => void) {}

  /** `at` is a step's place in the run, or null for the latest. */
  async show(run: Kept, at: number | null = null, wanted = 0, notice = ""): Promise<void> {
    const setup = await run.ask<Setup>("setup");
    const agent = wanted < setup.agents ? wanted : 0;
    const moment = await run.ask<Moment>("moment", { at, agent });
    const learned = setup.learns ? await run.ask<Learned[]>("learned", { agent }) : [];
    Object.assign(this, { run, setup, moment, learned, agent, notice });
    this.changed();
  }

  async look(at: number | null): Promise<void> {
    const { run, agent } = this;
    this.moment = await run.ask<Moment>("moment", { at, agent });
    this.changed();
  }

  async relearn(): Promise<void> {
    if (!this.setup.learns) return;
    this.learned = await this.run.ask<Learned[]>("learned", { agent: this.agent });
    this.changed();
  }

  async take(order: Order): Promise<void> {
    const problem = await advance(this.run, order);
    await this.look(null);
    await this.relearn();
    if (problem) throw new Error(`The agent cannot go on: ${problem}.`);
  }

  /** Begin another run, from the model file that a Python function makes of this one. */
  async restart(maker: string, args?: object): Promise<void> {
    const old = this.run;
    const file = await old.ask<ModelFile>(maker, args);
    const next = await begun({ ...file, name: old.name, home: old.home });
    // A run with no steps holds nothing but its settings, so Studio need not keep every version.
    if (!this.moment.F.length) await next.replace(old);
    await next.save();
    await this.show(next, null, 0, this.notice);
  }
}

// Keeps an answer of the server in step with the state. An answer knows the question that it is for.

import { failed, posting, request, type Trouble } from "./requests";
import { state, update, view } from "./state";
import { heed } from "./workspace";

/** A call of the API, and all that it is given but the files. */
export interface Question {
  path: string;
  body: object;
}

/** A question as it stood at one time, with the revision of the files. */
export interface Asked extends Question {
  revision: string;
  key: string;
}

export interface Answer<T> {
  asked: Asked;
  reply: T | Trouble;
}

export class Inquiry<T extends object> {
  /** What the state asks now. */
  wanted?: Asked;
  /** The latest answer of the same call for the same files. It may lag behind a pin. */
  answer?: Answer<T>;
  private underWay?: { key: string; abort: AbortController };
  private waiting: (() => void)[] = [];

  constructor(private readonly question: () => Question | undefined) {}

  /** Follows the state from now on. Views that show the answer are to be added after this. */
  start(): void {
    view(() => this.follow());
  }

  get isPending(): boolean {
    return this.wanted?.key !== this.answer?.asked.key;
  }

  /** The latest answer, unless it is a failure. */
  get reply(): T | undefined {
    const reply = this.answer?.reply;
    return reply && !failed(reply) ? reply : undefined;
  }

  /** Waits until the answer is that to the present state, or nothing is asked. */
  async settled(): Promise<Answer<T> | undefined> {
    while (this.isPending) await new Promise<void>((wake) => this.waiting.push(wake));
    return this.answer;
  }

  private follow(): void {
    const question = state.isOnline ? this.question() : undefined;
    const { revision } = state.workspace;
    const key = JSON.stringify([question, revision]);
    if (key !== this.wanted?.key) {
      this.wanted = question && { ...structuredClone(question), revision, key };
    }
    const { asked } = this.answer ?? {};
    if (!this.isLike(asked)) this.answer = undefined;
    // A drag lets each request end, or it would never see an answer.
    if (this.underWay && this.underWay.key !== key && !state.isDragging) {
      this.underWay.abort.abort();
      this.underWay = undefined;
    }
    if (this.isPending && !this.underWay) void this.ask(this.wanted!);
    for (const wake of this.waiting.splice(0)) wake();
  }

  private isLike(asked?: Asked): boolean {
    return asked?.path === this.wanted?.path && asked?.revision === this.wanted?.revision;
  }

  private async ask(asked: Asked): Promise<void> {
    const { path, body, revision, key } = asked;
    const abort = new AbortController();
    this.underWay = { key, abort };
    const reply = await request<T>(path, posting({ ...body, revision }, abort.signal));
    if (!abort.signal.aborted && failed(reply)) await heed(reply);
    if (abort.signal.aborted) return;
    update(() => {
      this.underWay = undefined;
      this.answer = { asked, reply };
    });
  }
}

import { packageFile } from "../../src/package.ts";
import { playAccountsEpisode } from "./accounts/episode.ts";
import { playEpisode, type Tally } from "./episode.ts";
import { playLaterEpisode } from "./later/episode.ts";
import { startTrace } from "./trace.ts";

/**
 * `wire` strikes every step of a call. `later` runs ask mode and the scheduler under a clock that jumps. `accounts`
 * moves mail between two accounts.
 */
export const EPISODES = { wire: playEpisode, later: playLaterEpisode, accounts: playAccountsEpisode };
export type Kind = keyof typeof EPISODES;

/** By 3 and 7, so that `wire` still meets each of its 4 profiles and 5 index settings. */
const kindOf = (episode: number): Kind => (episode % 7 === 3 ? "accounts" : episode % 3 === 2 ? "later" : "wire");

export interface Campaign {
  seed: string;
  rounds: number;
  /** Episodes that run side by side. Most of an episode's time goes on waiting for stalls. */
  lanes: number;
  /** Without it, the kinds take turns. */
  kind?: Kind;
  firstEpisode?: number;
  program?: string;
  /** Asked before each episode starts. */
  enough(tally: Tally, episodes: number): boolean;
  onEpisode?(tally: Tally): void;
}

export const faultsIn = ({ faults }: Tally) => [...faults.values()].reduce((sum, count) => sum + count, 0);

/** Plays episodes until there have been enough, and keeps the trace of each. */
export async function runCampaign(campaign: Campaign): Promise<Tally> {
  const { seed, rounds, firstEpisode = 0, program = packageFile("dist/postwright.js") } = campaign;
  const tally: Tally = { faults: new Map(), breaches: [], calls: 0, delivered: 0, claims: 0, slowestCallMs: 0 };
  let started = 0;
  const lane = async () => {
    while (!campaign.enough(tally, started)) {
      const episode = firstEpisode + started++;
      const play = EPISODES[campaign.kind ?? kindOf(episode)];
      const trace = startTrace({ seed, episode }, tally);
      await play({ seed, episode, rounds, program }, tally, trace).finally(trace.save);
      campaign.onEpisode?.(tally);
    }
  };
  await Promise.all(Array.from({ length: campaign.lanes }, lane));
  return tally;
}

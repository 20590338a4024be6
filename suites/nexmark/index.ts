// What a user's pipeline imports from "nexmark": the three streams, and the sink.
export { Auctions, Bids, Persons, Results } from "./tsx/lib/streams";

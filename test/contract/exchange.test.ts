import { exchangeWorld } from "../worlds/exchange.ts";
import { contract } from "./suite.ts";

contract("the Exchange profile", exchangeWorld);

#!/usr/bin/env node
import { VERSION } from "./package.ts";

console.log(VERSION);

// The page as the server gives it. ../playground/main.ts is the other way in.
import { start } from "./app";
import { SERVER } from "./data/server";

void start({ transport: SERVER });

// The little Markdown that the lessons use, as elements. No HTML is ever parsed.
import type { MarkedToken, Token } from "marked";
import type { ComponentChild, VNode } from "preact";

function element(token: MarkedToken): ComponentChild {
  const inside = "tokens" in token && token.tokens ? <Prose tokens={token.tokens} /> : token.raw;
  switch (token.type) {
    case "heading":
      return <h2>{inside}</h2>;
    case "paragraph":
      return <p>{inside}</p>;
    case "strong":
      return <strong>{inside}</strong>;
    case "em":
      return <em>{inside}</em>;
    case "codespan":
      return <code>{token.text}</code>;
    case "list":
      return (
        <ul>
          {token.items.map(({ tokens }) => (
            <li>
              <Prose tokens={tokens} />
            </li>
          ))}
        </ul>
      );
    default:
      return inside;
  }
}

export function Prose({ tokens }: { tokens: Token[] }): VNode {
  return <>{(tokens as MarkedToken[]).map(element)}</>;
}

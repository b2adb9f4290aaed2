import typescript from "typescript-eslint";

export default typescript.config(
  typescript.configs.strict,
  {
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Stored text must stay text.",
        },
      ],
    },
  },
  { files: ["**/*.mjs"], rules: { "@typescript-eslint/explicit-function-return-type": "off" } },
);

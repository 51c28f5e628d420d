// Runs oidc-provider on a loopback port, with an API beside it that takes its
// tokens. It prints its URL, and ends when its input closes.
import { createServer } from "node:http";
import { once } from "node:events";
import { pathToFileURL } from "node:url";

const [modules, secret] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${modules}/oidc-provider/lib/index.js`));
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

/** What the test reads at /state. It sets `life`, in seconds, for the next access token. */
const state = { life: 3600, grants: {}, errors: [], tokens: [], refresh: "", access: "" };
const provider = new Provider(issuer, {
  clients: [{
    client_id: "desktop", client_secret: secret, application_type: "native",
    redirect_uris: ["http://127.0.0.1/callback"], token_endpoint_auth_method: "client_secret_basic",
    grant_types: ["authorization_code", "refresh_token", "client_credentials", "urn:ietf:params:oauth:grant-type:device_code"],
  }],
  scopes: ["openid", "offline_access", "read", "write"],
  features: { deviceFlow: { enabled: true }, clientCredentials: { enabled: true }, revocation: { enabled: true } },
  pkce: { required: () => true },
  rotateRefreshToken: true, // and a second use of one revokes the whole grant
  clockTolerance: 0,
  ttl: { AccessToken: () => state.life, ClientCredentials: () => state.life },
  cookies: { keys: ["only for this test"] },
});
provider.on("grant.success", ({ oidc, body }) => {
  state.grants[oidc.params.grant_type] = (state.grants[oidc.params.grant_type] ?? 0) + 1;
  Object.assign(state, { life: 3600, access: body.access_token, refresh: body.refresh_token ?? "" });
  state.tokens.push(...[body.access_token, body.refresh_token].filter(Boolean));
});
provider.on("grant.error", (_, error) => error.error === "authorization_pending" || state.errors.push(error.error));

const find = async (token) => (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token);
const oidc = provider.callback();
server.on("request", async (request, response) => {
  const url = new URL(request.url, issuer);
  const reply = (status, value) => response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
  if (url.pathname === "/api/me") {
    const token = await find(request.headers.authorization?.replace("Bearer ", "") ?? "");
    return token ? reply(200, { who: token.accountId ?? token.clientId, scope: token.scope, echo: state.tokens }) : reply(401, {});
  }
  if (url.pathname !== "/state") return oidc(request, response);
  state.life = Number(url.searchParams.get("life") ?? state.life);
  if (url.searchParams.has("void_access")) await (await find(state.access))?.destroy();
  if (url.searchParams.has("void_refresh")) await (await provider.RefreshToken.find(state.refresh))?.destroy();
  reply(200, { ...state, accessWorks: !!(await find(state.access)), refreshWorks: !!(await provider.RefreshToken.find(state.refresh)) });
});
console.log(issuer);
process.stdin.on("end", () => process.exit()).resume();

package dev.fallow.config;

import dev.fallow.model.Words;
import dev.fallow.policy.parse.yaml.ConfigKey;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.web.ConsoleContext;
import dev.fallow.wire.ProxySettings;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The configuration's {@code console}.
 *
 * @param url where people reach it, if that is through a proxy
 */
public record ConsoleSettings(
        @Nullable String url, @Nullable Provider provider) {
    /** An OpenID Connect provider. */
    public record Provider(
            String issuer,
            String clientId,
            @Nullable String clientSecret,
            List<String> claims,
            ConsoleContext.Groups groups,
            ProxySettings proxies) {
        @Override
        public String toString() {
            return issuer;
        }

        public void configureQuarkus(boolean behindTls) {
            Map<String, String> settings = new HashMap<>(Map.of(
                    "tenant-enabled",
                    "true",
                    "auth-server-url",
                    issuer,
                    "client-id",
                    clientId,
                    "token.audience",
                    clientId,
                    "roles.role-claim-path",
                    String.join(",", claims),
                    "authentication.force-redirect-https-scheme",
                    String.valueOf(behindTls),
                    "authentication.cookie-force-secure",
                    String.valueOf(behindTls)));
            Optional.ofNullable(clientSecret).ifPresent(secret -> settings.put("credentials.secret", secret));
            proxies.serverFor(URI.create(issuer)).ifPresent(server -> {
                settings.putAll(Map.of("proxy.host", server.host(), "proxy.port", String.valueOf(server.port())));
                server.user()
                        .ifPresent(user ->
                                settings.putAll(Map.of("proxy.username", user, "proxy.password", server.password())));
            });
            QuarkusSettings.set("quarkus.oidc.", settings);
        }
    }

    static void checkKeys(ConfigKey console) {
        console.only("url", "oidc")
                .get("oidc")
                .only("issuer", "client-id", "client-secret", "claims", "viewers", "operators");
    }

    static ConsoleSettings read(ConfigKey console) {
        ConfigKey oidc = console.get("oidc");
        String url = console.get("url").value().map(value -> value.url(true)).orElse(null);
        if (!oidc.isInFile() && oidc.get("issuer").value().isEmpty()) {
            return new ConsoleSettings(url, null);
        }
        Function<String, Set<String>> names = key -> oidc.get(key).values().stream()
                .map(value -> Words.lower(value.text()))
                .collect(Collectors.toSet());
        List<String> claims =
                oidc.get("claims").values().stream().map(TypedValue::text).toList();
        return new ConsoleSettings(
                url,
                new Provider(
                        oidc.get("issuer")
                                .required("Give the provider's address.")
                                .url(true),
                        oidc.get("client-id")
                                .required("Give the id that the provider knows Fallow by.")
                                .text(),
                        oidc.get("client-secret").text().orElse(null),
                        claims.isEmpty() ? List.of("roles", "groups") : claims,
                        new ConsoleContext.Groups(names.apply("viewers"), names.apply("operators")),
                        ProxySettings.of(console.environment())));
    }
}

package dev.fallow.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.fallow.finance.budgets.FinanceAlerts;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.money.CurrencySettings;
import dev.fallow.notify.Channel;
import dev.fallow.notify.mail.MailSettings;
import dev.fallow.pipeline.ingest.PollIntervals;
import dev.fallow.policy.Glob;
import dev.fallow.policy.PolicySet;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.policy.parse.yaml.ConfigKey;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.policy.parse.yaml.YamlField;
import dev.fallow.policy.parse.yaml.YamlFile;
import dev.fallow.prometheus.PrometheusSettings;
import dev.fallow.rules.AccountSettings;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.wire.ProxySettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code fallow.yaml} and the environment. Every key is checked at once, but a value only when it is needed, so that
 * {@code pause} works in a shell that holds none of the daemon's secrets.
 */
public final class Configuration {
    public static final Path USUAL_FILE = Path.of("fallow.yaml");

    /** Beyond this, metrics would go stale between two polls. */
    private static final Duration LONGEST_METRICS_POLL = Duration.ofMinutes(45);

    private static final int SHORTEST_AUDIT_KEY = 32;
    private static final int PASSES_IN_A_FULL_INVENTORY = 36;
    private static final List<Glob> IAC_TOOLS = Stream.of("terraform", "opentofu", "pulumi", "bicep", "crossplane")
            .map(Glob::new)
            .toList();

    private final ConfigKey top;
    private final NotificationSettings audiences;

    private Configuration(ConfigKey top) {
        this.top = top.only(Stream.of(
                        CloudAccounts.KEYS,
                        NotificationSettings.KEYS,
                        List.of(
                                "policies",
                                "data",
                                "listen",
                                "port",
                                "poll",
                                "cloud-events",
                                "limits",
                                "iac-tags",
                                "prometheus",
                                "money",
                                "kafka",
                                "database",
                                "audit",
                                "agents",
                                "metrics",
                                "console"))
                .flatMap(List::stream)
                .toArray(String[]::new));
        audiences = new NotificationSettings(top);
        top.get("poll").only("inventory", "full-inventory", "metrics");
        CloudEventSettings.checkKeys(top.get("cloud-events"));
        top.get("limits").only("actions-per-hour", "scheduled-per-hour", "deletes-per-day");

        KafkaSettings.checkKeys(top.get("kafka"));
        top.get("database").only("url", "user", "password");
        top.get("audit").only("key");
        top.get("agents").only("listen", "port", "certificate", "key");
        top.get("metrics").only("listen", "port");
        ConsoleSettings.checkKeys(top.get("console"));
        MoneySettings.checkKeys(top.get("money"));
        PrometheusSettings.checkKeys(top.get("prometheus"));
        CloudAccounts.checkKeys(top);
    }

    /** @param file null for {@code fallow.yaml}, which need not exist */
    public static Configuration read(@Nullable Path file, Map<String, String> environment) {
        Path path = requireNonNullElse(file, USUAL_FILE);
        List<YamlField> documents = file == null && !Files.exists(path)
                ? List.of()
                : YamlFile.read(path).documents();
        if (documents.isEmpty() && file != null) {
            throw new BadInput(path, 1, "the file is empty. A configuration starts with 'fallow:'.");
        }
        if (documents.size() > 1) {
            throw documents.get(1).error("the configuration must be one YAML document");
        }
        YamlField top = documents.stream()
                .findFirst()
                .flatMap(document -> document.section("fallow").field("fallow"))
                .orElse(null);
        return new Configuration(new ConfigKey(path, environment, top));
    }

    public boolean namesAnAccount() {
        return !CloudAccounts.accounts(top).isEmpty();
    }

    /** It needs no secret, and checks nothing where no account is configured. */
    public PolicySet readPolicies(@Nullable Path path) {
        PolicySet policies = PolicyFiles.read(path == null ? policies() : path).parse();
        Set<String> accounts = CloudAccounts.names(top);
        if (!accounts.isEmpty()) {
            policies.requireAccounts(accounts);
        }
        return policies;
    }

    public boolean hasAccounts() {
        return !CloudAccounts.names(top).isEmpty();
    }

    public Configuration with(LocalLogins logins) {
        return new Configuration(top.over(logins.variables()));
    }

    /** Reads every value, so that the daemon finds each fault before it starts. */
    public void check() {
        for (Supplier<?> part : List.<Supplier<?>>of(
                this::polling,
                this::cloudEvents,
                this::limits,
                this::port,
                this::kafka,
                this::postgres,
                this::auditKey,
                this::agentListener,
                this::metricsListener,
                this::channels,
                audiences::heartbeat,
                audiences::webhooks,
                this::owners,
                this::prometheus,
                this::alerts,
                this::money,
                this::console)) {
            requireNonNull(part.get());
        }
    }

    /** The default is the {@code policies} folder beside the file, or else the policies that ship with Fallow. */
    public Path policies() {
        return top.get("policies")
                .text()
                .map(top::resolve)
                .orElseGet(() ->
                        Files.exists(top.resolve("policies")) ? top.resolve("policies") : BuildInfo.shippedPolicies());
    }

    public ProxySettings proxies() {
        return ProxySettings.of(top.environment());
    }

    public Path data() {
        return top.resolve(top.get("data").text().orElse("data"));
    }

    public String listen() {
        return top.get("listen").text().orElse("127.0.0.1");
    }

    /** Zero picks any free port. */
    public int port() {
        return top.get("port").value().map(value -> value.integer(0, 65_535)).orElse(8080);
    }

    /** Empty where agents on other machines are not served. */
    public Optional<AgentListenerSettings> agentListener() {
        ConfigKey agents = top.get("agents");
        if (Stream.of("listen", "port", "certificate", "key")
                .allMatch(key -> agents.get(key).value().isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new AgentListenerSettings(
                agents.get("listen").text().orElse("0.0.0.0"),
                agents.get("port")
                        .value()
                        .map(value -> value.integer(1, 65_535))
                        .orElse(8443),
                pem(agents.get("certificate"), "CERTIFICATE"),
                pem(agents.get("key"), "PRIVATE KEY")));
    }

    /** Empty where the metrics have no port of their own. */
    public Optional<HostAndPort> metricsListener() {
        ConfigKey metrics = top.get("metrics");
        if (!metrics.isInFile()
                && Stream.of("listen", "port")
                        .allMatch(key -> metrics.get(key).value().isEmpty())) {
            return Optional.empty();
        }
        TypedValue port = metrics.get("port").required("Give the port that Prometheus scrapes, such as 9464.");
        if (port.integer(1, 65_535) == port()) {
            throw port.error(port.name() + " must differ from the console's port");
        }
        return Optional.of(
                HostAndPort.fromParts(metrics.get("listen").text().orElse(listen()), port.integer(1, 65_535)));
    }

    private Path pem(ConfigKey setting, String label) {
        TypedValue value = setting.required("The agents' listener needs a certificate and its key, as PEM files.");
        Path file = top.resolve(value.text());
        try {
            if (Files.readString(file).contains(label + "-----")) {
                return file;
            }
            throw value.error(file + " holds no " + Words.lower(label) + " in PEM form");
        } catch (IOException e) {
            throw value.error(file + " cannot be read as a PEM file");
        }
    }

    public PollIntervals polling() {
        ConfigKey poll = top.get("poll");
        Duration inventory = interval(poll.get("inventory"), Duration.ofMinutes(5), Duration.ofDays(1));
        Duration full =
                Collections.min(List.of(inventory.multipliedBy(PASSES_IN_A_FULL_INVENTORY), Duration.ofDays(1)));
        return new PollIntervals(
                inventory,
                interval(poll.get("full-inventory"), full, Duration.ofDays(1)),
                interval(poll.get("metrics"), Duration.ofMinutes(15), LONGEST_METRICS_POLL));
    }

    static Duration interval(ConfigKey setting, Duration usual, Duration longest) {
        return setting.value()
                .map(value -> {
                    if (value.duration().isZero() || value.duration().compareTo(longest) > 0) {
                        throw value.error(value.name() + " must be from 1s to " + Times.spell(longest));
                    }
                    return value.duration();
                })
                .orElse(usual);
    }

    public CloudEventSettings cloudEvents() {
        return CloudEventSettings.read(top.get("cloud-events"));
    }

    public Limits limits() {
        Function<String, Optional<Integer>> limit =
                key -> top.get("limits").get(key).value().map(value -> value.integer(0, 1_000_000));
        return new Limits(
                limit.apply("actions-per-hour").orElse(200),
                limit.apply("scheduled-per-hour").orElse(2_000),
                limit.apply("deletes-per-day").orElse(20));
    }

    /** @throws BadInput when there are none */
    public List<CloudAccounts.Account> accounts() {
        List<CloudAccounts.Account> accounts = CloudAccounts.accounts(top);
        if (accounts.isEmpty()) {
            throw top.error(
                    "no account is configured. Run 'az login' or 'oci setup config', and then 'fallow init'. Or try 'fallow demo'.");
        }
        return accounts;
    }

    public List<CloudAccounts.Connection> connect() {
        return connect(InstantSource.system());
    }

    /** @param wall the clock for the waits that a cloud asks for */
    public List<CloudAccounts.Connection> connect(InstantSource wall) {
        return accounts().stream().map(account -> account.connect().apply(wall)).toList();
    }

    public List<Channel.Settings> channels() {
        return audiences.channels();
    }

    public Optional<MailSettings> smtp() {
        return MailSettings.read(top.get("mail"));
    }

    public ConsoleSettings console() {
        return ConsoleSettings.read(top.get("console"));
    }

    public CurrencySettings money() {
        return MoneySettings.read(top.get("money"));
    }

    public FinanceAlerts alerts() {
        return audiences.alerts();
    }

    public OwnerResolver owners() {
        return audiences.owners();
    }

    public AccountSettings accountSettings() {
        return audiences.accountSettings(accounts());
    }

    /** The tags that show that infrastructure code manages a resource: the configuration's, or else the usual ones. */
    public Map<String, List<Glob>> iacTags() {
        ConfigKey tags = top.get("iac-tags");
        if (tags.names("").isEmpty() && !tags.isInFile()) {
            return Map.of(
                    "managed-by",
                    IAC_TOOLS,
                    "managedby",
                    IAC_TOOLS,
                    "managed_by",
                    IAC_TOOLS,
                    "terraform",
                    List.of(new Glob("true")));
        }
        return tags.names("").stream()
                .collect(Collectors.toMap(
                        Words::lower,
                        key -> tags.get(key).values().stream()
                                .map(value -> new Glob(value.text()))
                                .toList()));
    }

    /** Empty for the embedded broker. */
    public Optional<Map<String, String>> kafka() {
        return KafkaSettings.read(top.get("kafka"));
    }

    public record Postgres(
            String url, @Nullable String user, @Nullable String password) {
        @Override
        public String toString() {
            return "PostgreSQL";
        }
    }

    /** Empty for SQLite in the data folder. */
    public Optional<Postgres> postgres() {
        ConfigKey database = top.get("database");
        return database.get("url").value().map(url -> {
            if (!url.text().startsWith("jdbc:postgresql:")) {
                throw url.error(url.name() + " must start with jdbc:postgresql:. Leave it out for SQLite.");
            }
            return new Postgres(
                    url.text(),
                    database.get("user").text().orElse(null),
                    database.get("password").text().orElse(null));
        });
    }

    /** Empty for the key in the data folder. */
    public Optional<String> auditKey() {
        return top.get("audit").get("key").value().map(key -> {
            if (key.text().length() < SHORTEST_AUDIT_KEY) {
                throw key.error(key.name() + " must have at least " + SHORTEST_AUDIT_KEY + " characters");
            }
            return key.text();
        });
    }

    public NotificationSettings notifications() {
        return audiences;
    }

    public Optional<PrometheusSettings> prometheus() {
        return PrometheusSettings.read(
                top.get("prometheus"), (account, audience) -> CloudAccounts.tokens(top, account, audience));
    }
}

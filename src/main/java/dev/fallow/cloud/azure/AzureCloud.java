package dev.fallow.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpPipeline;
import com.azure.core.management.AzureEnvironment;
import com.azure.core.management.profile.AzureProfile;
import com.azure.resourcemanager.resources.ResourceManager;
import com.azure.resourcemanager.resources.models.SubscriptionState;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import dev.fallow.cloud.AccessChecks;
import dev.fallow.cloud.Billing;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.azure.billing.CostManagement;
import dev.fallow.cloud.azure.billing.RetailPrices;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.AzureAccount;
import dev.fallow.cloud.azure.client.Pipelines;
import dev.fallow.cloud.azure.client.ResourceGraph;
import dev.fallow.cloud.azure.client.Subscriptions;
import dev.fallow.cloud.azure.compute.ResourceSkus;
import dev.fallow.cloud.azure.metrics.BatchMetrics;
import dev.fallow.cloud.azure.metrics.GuestLogs;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.PriceList;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.SizeCatalogue;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.wire.Json;
import java.io.Reader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Azure account. */
public final class AzureCloud implements Cloud {
    /** Nothing about a group or a lock can hold a start, so the starts of one opening share those reads for this long. */
    private static final Duration STARTS_SHARE_FOR = Duration.ofSeconds(30);

    private record SharedReads(Instant since, Map<String, List<ArmDocument>> reads) {}

    private final InstantSource wall;
    private final AtomicReference<SharedReads> forStarts =
            new AtomicReference<>(new SharedReads(Instant.MIN, Map.of()));

    private final AzureAccount account;
    private final Pipelines pipelines;
    private final HttpPipeline readPipeline;
    private final AzureProfile profile;
    private final ArmClient rest;
    private final ArmClient checks;
    private final Supplier<ResourceGraph> graph;
    private final BatchMetrics metrics;
    private final @Nullable GuestLogs logs;
    private final Supplier<HttpPipeline> directory;
    private final Billing billing;
    private final SizeCatalogue sizes;
    private final AzureLister lister;
    private final Subscriptions details;

    public AzureCloud(AzureAccount account, InstantSource wall) {
        String management = account.endpoints().management();
        this.account = account;
        pipelines = new Pipelines(account, wall);
        readPipeline = pipelines.managementLists();
        profile = new AzureProfile(new AzureEnvironment(
                Map.of("resourceManagerEndpointUrl", management, "managementEndpointUrl", management)));
        rest = new ArmClient(readPipeline, management);
        checks = new ArmClient(pipelines.managementChecks(), management);
        graph = Suppliers.memoize(() -> new ResourceGraph(readPipeline, profile));
        metrics = new BatchMetrics(account, pipelines);
        sizes = new ResourceSkus(rest, wall);
        this.wall = wall;
        details = new Subscriptions(rest, graph, wall);
        lister = new AzureLister(account.name(), rest, graph, this::subscriptions, details);
        directory = Suppliers.memoize(() -> pipelines.readsOf(requireNonNull(account.graph())));
        billing = new CostManagement(new ArmClient(pipelines.managementOnce(), management), rest, this::subscriptions);
        String logsEndpoint = account.logs();
        logs = logsEndpoint == null ? null : new GuestLogs(logsEndpoint, () -> pipelines.readsOf(logsEndpoint));
    }

    public Changes changes() {
        return new AzureChanges(
                checks,
                new ArmClient(pipelines.managementWrites(), account.endpoints().management()));
    }

    public AccessChecks access() {
        // The checks of one run of doctor share one list of the subscriptions.
        Supplier<Read<List<String>>> seen = Suppliers.memoize(() -> Read.of(this::subscriptions));
        return new AzureAccess(account, rest, () -> seen.get().orThrow());
    }

    @Override
    public String account() {
        return account.name();
    }

    @Override
    public Listing list(Set<Kind> kinds) {
        return lister.list(kinds).described();
    }

    @Override
    public CloudWatch watch() {
        return new AzureWatch(lister, account, rest, graph, pipelines::identity);
    }

    private List<String> subscriptions() {
        if (!account.subscriptions().isEmpty()) {
            return account.subscriptions();
        }
        List<String> seen = ArmClient.guarded(
                () -> ResourceManager.authenticate(readPipeline, profile).subscriptions().list().stream()
                        .filter(subscription -> subscription.state() != SubscriptionState.DELETED
                                && subscription.state() != SubscriptionState.DISABLED)
                        .map(subscription -> Words.lower(subscription.subscriptionId()))
                        .toList());
        if (seen.isEmpty()) {
            throw new CloudFailure("the credential sees none");
        }
        return seen;
    }

    @Override
    public int readsAtOnce() {
        return 16;
    }

    @Override
    public Reader reader(Purpose purpose) {
        Instant now = wall.instant();
        return new AzureReader(
                account(),
                checks,
                purpose == Purpose.DECISION ? details::indexed : details::lastIndexed,
                purpose,
                purpose != Purpose.START
                        ? new ConcurrentHashMap<>()
                        : forStarts
                                .updateAndGet(shared -> Times.isWithin(STARTS_SHARE_FOR, shared.since(), now)
                                        ? shared
                                        : new SharedReads(now, new ConcurrentHashMap<>()))
                                .reads());
    }

    @Override
    public Measurements measure(List<Resource> resources, Span span) {
        return measure(resources, span, Kinds.metrics(false));
    }

    @Override
    public Measurements measure(List<Resource> resources, Span span, Set<Metric> wanted) {
        return metrics.measure(resources, span, wanted);
    }

    @Override
    public List<Signal.Disks> disks(List<Resource> machines, Span span, Collection<ReadProblem> problems) {
        List<Signal.Disks> disks = new ArrayList<>();
        machines.stream()
                .filter(machine -> AzureDrivers.SET.of(machine.kind()).hasGuestLogs())
                .collect(Collectors.groupingBy(
                        machine -> machine.place().subscription(),
                        Collectors.mapping(Resource::key, Collectors.toSet())))
                .forEach((subscription, keys) -> {
                    try {
                        disks.addAll(logs == null ? List.of() : logs.read(subscription, keys, span));
                    } catch (CloudFailure e) {
                        problems.add(
                                new ReadProblem(account(), "guest logs of subscription " + subscription, e.reason()));
                    }
                });
        return disks;
    }

    /** Empty if the credential may not read the directory. The next owner hint is then tried. */
    @Override
    public Optional<String> addressOf(String directoryId) {
        String endpoint = account.graph();
        if (endpoint == null) {
            return Optional.empty();
        }
        ArmClient.Answer answer = new ArmClient(directory.get(), endpoint)
                .get(endpoint + "/v1.0/users/" + directoryId + "?$select=mail,userPrincipalName");
        return answer.status() == 404 || answer.status() == 403
                ? Optional.empty()
                : Stream.of("mail", "userPrincipalName")
                        .map(name -> ArmClient.content(answer).path(name).asText(""))
                        .filter(address -> !address.isEmpty())
                        .findFirst();
    }

    @Override
    public PriceList prices() {
        String endpoint = account.endpoints().prices();
        return new RetailPrices(endpoint == null ? null : new ArmClient(pipelines.anonymous(), endpoint));
    }

    @Override
    public Billing billing() {
        return billing;
    }

    @Override
    public Aftermath aftermath(Intent intent, Instant now) {
        // A recreation has no earlier definition, and no restore saves anything.
        return intent.action().restores()
                ? Aftermath.NONE
                : AzureDrivers.SET
                        .of(intent.subject().kind())
                        .aftermath(
                                intent,
                                ArmDocument.of(
                                        Json.read(requireNonNull(intent.work()).before(), JsonNode.class)),
                                checks,
                                now);
    }

    @Override
    public SizeCatalogue sizes() {
        return sizes;
    }
}

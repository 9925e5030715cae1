package dev.fallow.cloud.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.Compartments;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciHttp;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Words;
import dev.fallow.wire.Urls;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists each type from its own service when it is first needed, and only once. OCI Search is not used, because it lags
 * and silently omits what may not be seen.
 */
final class LiveInventory extends OciInventory {
    private static final String PAGE = "&limit=100";
    private static final int COMPARTMENTS_AT_ONCE = 8;

    /** Which list of one compartment it is. */
    record ListId(OciType type, String region, String compartment) {
        String key() {
            return type + " " + region + " " + compartment;
        }
    }

    private final Set<ListId> listed = ConcurrentHashMap.newKeySet();
    private final OciClient api;
    private final Cloud.Purpose purpose;
    private final Map<String, List<OciDocument>> lists = new ConcurrentHashMap<>();
    private final Map<String, CloudFailure> failures = new ConcurrentHashMap<>();
    private final Map<String, CloudFailure> silentHosts = new ConcurrentHashMap<>();
    private final Set<ReadProblem> problems = ConcurrentHashMap.newKeySet();
    private final Map<String, String> refusedWhereSkipped = new ConcurrentHashMap<>();
    /** A note for each type and region. */
    private final Map<String, String> notOffered = new ConcurrentHashMap<>();

    /** The compartments that refused the list of each optional type. */
    private final SetMultimap<OciType, String> refused = Multimaps.synchronizedSetMultimap(HashMultimap.create());

    private volatile @Nullable Compartments compartments;

    /** The compartments of the resources that have been read. */
    private final Set<String> homes = ConcurrentHashMap.newKeySet();

    /** For a start, it looks no further than the resource's own compartment. */
    LiveInventory(OciClient api, Cloud.Purpose purpose) {
        this.api = api;
        this.purpose = purpose;
    }

    LiveInventory(OciClient api) {
        this(api, Cloud.Purpose.DECISION);
    }

    /** It keeps the lists of other compartments, and reads the tree's tags and the resources' own compartments anew. */
    LiveInventory again() {
        LiveInventory next = new LiveInventory(api, purpose);
        next.lists.putAll(Maps.filterKeys(
                lists, key -> key.contains(" ocid1.") && homes.stream().noneMatch(home -> key.endsWith(" " + home))));
        next.refusedWhereSkipped.putAll(refusedWhereSkipped);
        return next;
    }

    /** A new round of reads that starts with some of this one's lists. It reads the tree and each parent's children anew. */
    LiveInventory keeping(BiPredicate<ListId, List<OciDocument>> stillGood) {
        LiveInventory next = new LiveInventory(api, purpose);
        for (ListId list : listed) {
            List<OciDocument> documents = lists.get(list.key());
            if (documents != null && stillGood.test(list, documents)) {
                next.listed.add(list);
                next.lists.put(list.key(), documents);
            }
        }
        next.refusedWhereSkipped.putAll(refusedWhereSkipped);
        next.notOffered.putAll(notOffered);
        return next;
    }

    void adoptTreeOf(LiveInventory earlier) {
        Optional.ofNullable(earlier.lists.get("compartments")).ifPresent(tree -> lists.put("compartments", tree));
    }

    /** Puts a direct read in the place of what any list gave, which may be that of a compartment that it has since left. */
    void replace(OciDocument document) {
        for (ListId list : listed) {
            if (list.type().equals(document.type()) && list.region().equals(document.region())) {
                lists.computeIfPresent(
                        list.key(),
                        (key, documents) -> Stream.concat(
                                        documents.stream()
                                                .filter(other -> !other.id().equals(document.id())),
                                        Stream.of(document)
                                                .filter(one -> !one.isGone()
                                                        && one.compartment().equals(list.compartment())))
                                .toList());
            }
        }
    }

    boolean hasListed(OciDocument document) {
        return lists
                .getOrDefault(new ListId(document.type(), document.region(), document.compartment()).key(), List.of())
                .stream()
                .anyMatch(other -> other.id().equals(document.id()));
    }

    int listCount() {
        return listed.size();
    }

    List<ReadProblem> problems() {
        return problems.stream()
                .sorted(Comparator.comparing(ReadProblem::toString))
                .toList();
    }

    List<String> notes() {
        Stream<String> unknown = compartments == null
                ? Stream.empty()
                : api.account().skippedCompartments().stream()
                        .filter(named -> compartments().byId().keySet().stream()
                                .noneMatch(id -> compartments().isAmong(Set.of(named), id)))
                        .map(named ->
                                "skip-compartments names '" + named + "', and the tenancy has no such compartment.");
        return Stream.concat(unknown, notOffered.values().stream()).sorted().toList();
    }

    /** What the credential lacks, if a compartment refused to list this optional type. */
    Optional<String> whyRefused(OciType type) {
        List<String> names = refused.get(type).stream().sorted().toList();
        return Optional.of("OCI refuses the list in " + Words.some(names) + ", which needs '" + type.readAccess() + "'")
                .filter(any -> !names.isEmpty());
    }

    @Override
    public List<OciDocument> listedFor(OciDocument parent, OciType type, String field) {
        return once(
                parent.id() + type.path(),
                type.plural() + " of " + parent.name(),
                type.service().host(parent.region()),
                () -> api.listFor(parent, type, field));
    }

    @Override
    boolean skips(String compartment) {
        return compartments().isAmong(api.account().skippedCompartments(), compartment);
    }

    @Override
    Optional<String> unseenWhereSkipped(OciType type, String region) {
        return Optional.ofNullable(refusedWhereSkipped.get(type + " " + region));
    }

    @Override
    public Compartments compartments() {
        if (compartments == null) {
            Read<List<OciDocument>> tree = Read.of(() -> once("compartments", "compartments", "", this::tree));
            // Without the compartment tree every inherited tag is unreadable, which does not block a restore.
            compartments = Compartments.of(
                    api.signIn().tenancy(),
                    purpose != Cloud.Purpose.DECISION && tree instanceof Read.Failed<?> ? List.of() : tree.orThrow(),
                    true);
        }
        return compartments;
    }

    /** Every region has the whole tree, so one that is down does not hide the others. */
    private List<OciDocument> tree() {
        String tenancy = api.signIn().tenancy();
        List<CloudFailure> refusals = new ArrayList<>();
        for (String region : api.account().regions()) {
            try {
                return Stream.concat(
                                Stream.of(api.read(OciType.COMPARTMENT, region, tenancy)),
                                rows(
                                        OciType.COMPARTMENT,
                                        region,
                                        tenancy,
                                        "&compartmentIdInSubtree=true&accessLevel=ANY"))
                        .toList();
            } catch (CloudFailure e) {
                refusals.add(e);
            }
        }
        throw refusals.get(0);
    }

    @Override
    public List<OciDocument> all(OciType type, String region) {
        if (purpose == Cloud.Purpose.START) {
            return homes.stream()
                    .flatMap(home -> in(type, region, home).stream())
                    .toList();
        }
        String key = type + " " + region;
        List<OciDocument> all = lists.get(key);
        if (all == null) {
            Set<String> everywhere = compartments().byId().keySet();
            CloudFailure noTree = failures.get("compartments");
            if (noTree != null) {
                throw noTree;
            }
            all = inEach(type, region, everywhere).stream()
                    .flatMap(read -> read.orThrow().stream())
                    .toList();
            lists.put(key, all);
        }
        return all;
    }

    List<Read<List<OciDocument>>> inEach(OciType type, String region, Collection<String> some) {
        return Parallel.map(some, COMPARTMENTS_AT_ONCE, compartment -> Read.of(() -> in(type, region, compartment)));
    }

    @Override
    public List<OciDocument> beside(OciType type, OciDocument resource) {
        return in(type, resource.region(), resource.compartment());
    }

    List<OciDocument> in(OciType type, String region, String compartment) {
        ListId list = new ListId(type, region, compartment);
        listed.add(list);
        return once(
                list.key(),
                type.plural() + " of compartment " + compartments().name(compartment) + " in " + region,
                type.service().host(region),
                () -> unlessNotOffered(type, region, compartment),
                failure -> {
                    boolean leftOut =
                            type.is(OciType.Quirk.OPTIONAL) && (failure.status() == 403 || failure.status() == 404);
                    if (leftOut) {
                        refused.put(type, compartments().name(compartment));
                    }
                    return !leftOut;
                });
    }

    /** OCI refuses a list in the same way for a missing right and for a service that is not there. */
    private List<OciDocument> unlessNotOffered(OciType type, String region, String compartment) {
        List<OciDocument> rows;
        try {
            rows = filters(type, region).stream()
                    .flatMap(filter -> rows(type, region, compartment, filter))
                    .toList();
        } catch (CloudFailure e) {
            if (e.status() != 403 && e.status() != 404) {
                throw e;
            }
            if (compartments().isOracles(compartment)) {
                return List.of();
            }
            if (skips(compartment)) {
                refusedWhereSkipped.put(
                        type + " " + region,
                        "A skipped compartment refuses to list its " + type.plural()
                                + ", and one of them could use it");
                return List.of();
            }
            if (type.sameRightsAs()
                    .filter(other -> Read.of(() -> rows(other, region, compartment, "")) instanceof Read.Done<?>)
                    .isPresent()) {
                notOffered.put(
                        type + " " + region,
                        "Region " + region + " does not offer " + type.plural()
                                + ", or the credential may not list them.");
                return List.of();
            }
            throw e;
        }
        return rows.stream()
                .map(row -> type.is(OciType.Quirk.SUMMARISED) ? api.read(type, region, row.id()) : row)
                .filter(document -> !document.isGone())
                .toList();
    }

    @Override
    public List<String> children(OciDocument parent, OciType type, String sharedField) {
        Service service = parent.type().service();
        String path = parent.type().path() + "/" + Urls.escaped(parent.id()) + type.path() + "?compartmentId="
                + Urls.escaped(parent.compartment()) + PAGE;
        return once(
                        parent.id(),
                        type.plural() + " of " + parent.name(),
                        service.host(parent.region()),
                        () -> api.list(service, parent.region(), path).stream()
                                .map(row -> new OciDocument(type, parent.region(), row, null))
                                .toList())
                .stream()
                .filter(member -> !member.text("/state").equalsIgnoreCase("Terminated"))
                .map(OciDocument::id)
                .toList();
    }

    /**
     * Empty once OCI says that it has ended, or once every compartment has been listed without it. A 404 alone may
     * only mean that a permission was lost.
     */
    Optional<OciDocument> read(String id) {
        OciType type = OciDrivers.knownType(id);
        String region = api.account().regionOf(id);
        Optional<OciDocument> found = api.find(type, region, id);
        found.ifPresent(document -> homes.add(document.compartment()));
        if (found.isEmpty()) {
            LiveInventory whole = purpose == Cloud.Purpose.START ? new LiveInventory(api) : this;
            if (whole.all(type, region).stream().anyMatch(other -> other.id().equalsIgnoreCase(id))) {
                throw new CloudFailure("it is listed, but may not be read (HTTP 404)");
            }
            if (whole.notOffered.containsKey(type + " " + region)) {
                throw new CloudFailure("neither it nor the list of its kind may be read (HTTP 404)");
            }
        }
        return found.filter(document -> !document.isGone());
    }

    private List<String> filters(OciType type, String region) {
        return type.is(OciType.Quirk.LISTED_BY_DOMAIN)
                ? domains(region).stream()
                        .map(domain -> "&availabilityDomain=" + Urls.escaped(domain.name()))
                        .toList()
                : type.filters();
    }

    private List<OciDocument> domains(String region) {
        return once("domains " + region, "availability domains of " + region, Service.IDENTITY.host(region), () -> {
            List<JsonNode> rows = api.list(
                    Service.IDENTITY,
                    region,
                    "/availabilityDomains?compartmentId="
                            + Urls.escaped(api.signIn().tenancy()));
            if (rows.isEmpty()) {
                throw new CloudFailure("OCI names none");
            }
            return rows.stream()
                    .map(row -> new OciDocument(OciType.COMPARTMENT, region, row, null))
                    .toList();
        });
    }

    private Stream<OciDocument> rows(OciType type, String region, String compartment, String filter) {
        return api
                .list(
                        type.service(),
                        region,
                        type.path() + "?compartmentId=" + Urls.escaped(compartment) + filter + PAGE)
                .stream()
                .map(row -> new OciDocument(type, region, row, null))
                .filter(document -> !document.isGone());
    }

    /** A host that gave no answer is not asked again in this round, or each compartment would wait for it in turn. */
    private List<OciDocument> once(String key, String part, String host, Supplier<List<OciDocument>> listing) {
        return once(key, part, host, listing, failure -> true);
    }

    /** @param isProblem whether a failure makes the whole listing incomplete */
    private List<OciDocument> once(
            String key,
            String part,
            String host,
            Supplier<List<OciDocument>> listing,
            Predicate<CloudFailure> isProblem) {
        List<OciDocument> known = lists.get(key);
        if (known != null) {
            return known;
        }
        CloudFailure earlier = failures.getOrDefault(key, silentHosts.get(host));
        if (earlier != null) {
            throw earlier;
        }
        try {
            List<OciDocument> documents = listing.get();
            lists.put(key, documents);
            return documents;
        } catch (CloudFailure e) {
            CloudFailure failure = new CloudFailure("the " + part + " cannot be listed: " + e.reason());
            if (isProblem.test(e)) {
                problems.add(new ReadProblem(
                        api.account().name(),
                        OciHttp.isSilence(e) && !host.isEmpty() ? "anything from " + host : part,
                        e.reason()));
            }
            failures.put(key, failure);
            if (OciHttp.isSilence(e)) {
                silentHosts.put(host, failure);
            }
            throw failure;
        }
    }
}

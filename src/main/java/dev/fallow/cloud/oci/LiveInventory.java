package dev.fallow.cloud.oci;

import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.Compartments;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.listing.CompartmentLister;
import dev.fallow.cloud.oci.listing.CompartmentTree;
import dev.fallow.cloud.oci.listing.KeptLists;
import dev.fallow.cloud.oci.listing.ListCache;
import dev.fallow.cloud.oci.listing.ListCalls;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Lists each type from its own service when it is first needed, and only once. OCI Search is not used, because it lags
 * and silently omits what may not be seen.
 */
final class LiveInventory extends OciInventory {
    private static final int COMPARTMENTS_AT_ONCE = 8;

    private final OciClient api;
    private final Cloud.Purpose purpose;
    private final ListCache cache;
    private final KeptLists kept;
    private final CompartmentTree tree;
    private final CompartmentLister lister;

    /** The lists of all compartments together, by type and region. */
    private final Map<String, List<OciDocument>> everywhere = new ConcurrentHashMap<>();

    /** The compartments of the resources that have been read. */
    private final Set<String> homes = ConcurrentHashMap.newKeySet();

    /** For a start, it looks no further than the resource's own compartment. */
    LiveInventory(OciClient api, Cloud.Purpose purpose) {
        this.api = api;
        this.purpose = purpose;
        cache = new ListCache(api.account().name());
        kept = new KeptLists(cache);
        tree = new CompartmentTree(api, cache, purpose);
        lister = new CompartmentLister(api, cache, kept, tree);
    }

    LiveInventory(OciClient api) {
        this(api, Cloud.Purpose.DECISION);
    }

    /** It keeps the lists of other compartments, and reads the tree's tags and the resources' own compartments anew. */
    LiveInventory again() {
        return keeping((list, documents) -> !homes.contains(list.compartment()));
    }

    /** A new round of reads that starts with some of this one's lists. It reads the tree and each parent's children anew. */
    LiveInventory keeping(BiPredicate<KeptLists.ListId, List<OciDocument>> stillGood) {
        LiveInventory next = new LiveInventory(api, purpose);
        next.kept.adopt(kept, stillGood);
        next.lister.adoptRefusalsOf(lister);
        return next;
    }

    void adoptTreeOf(LiveInventory earlier) {
        tree.adopt(earlier.tree);
    }

    KeptLists lists() {
        return kept;
    }

    List<ReadProblem> problems() {
        return cache.problems();
    }

    List<String> notes() {
        return Stream.concat(tree.notes(), lister.notes()).sorted().toList();
    }

    Optional<String> whyRefused(OciType type) {
        return lister.whyRefused(type);
    }

    @Override
    public List<OciDocument> listedFor(OciDocument parent, OciType type, String field) {
        return cache.once(
                parent.id() + type.path(),
                type.plural() + " of " + parent.name(),
                type.service().host(parent.region()),
                () -> api.listFor(parent, type, field));
    }

    @Override
    boolean skips(String compartment) {
        return tree.skips(compartment);
    }

    @Override
    Optional<String> unseenWhereSkipped(OciType type, String region) {
        return lister.unseenWhereSkipped(type, region);
    }

    @Override
    public Compartments compartments() {
        return tree.compartments();
    }

    @Override
    public List<OciDocument> all(OciType type, String region) {
        if (purpose == Cloud.Purpose.START) {
            return homes.stream()
                    .flatMap(home -> in(type, region, home).stream())
                    .toList();
        }
        String key = type + " " + region;
        List<OciDocument> all = everywhere.get(key);
        if (all == null) {
            all = inEach(type, region, tree.allIds()).stream()
                    .flatMap(read -> read.orThrow().stream())
                    .toList();
            everywhere.put(key, all);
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
        return lister.in(type, region, compartment);
    }

    @Override
    public List<String> children(OciDocument parent, OciType type, String sharedField) {
        return cache
                .once(
                        parent.id(),
                        type.plural() + " of " + parent.name(),
                        parent.type().service().host(parent.region()),
                        () -> new ListCalls(api).children(parent, type))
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
            if (whole.lister.mayNotBeOffered(type, region)) {
                throw new CloudFailure("neither it nor the list of its kind may be read (HTTP 404)");
            }
        }
        return found.filter(document -> !document.isGone());
    }
}

package dev.fallow.cloud.oci.listing;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Words;
import dev.fallow.wire.Urls;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Lists one type in one compartment, and works out what it means when OCI refuses. */
public final class CompartmentLister {
    private final OciClient api;
    private final ListCalls calls;
    private final ListCache cache;
    private final KeptLists kept;
    private final CompartmentTree tree;
    private final Map<String, String> refusedWhereSkipped = new ConcurrentHashMap<>();
    /** A note for each type and region. */
    private final Map<String, String> notOffered = new ConcurrentHashMap<>();

    /** The compartments that refused the list of each optional type. */
    private final SetMultimap<OciType, String> refused = Multimaps.synchronizedSetMultimap(HashMultimap.create());

    public CompartmentLister(OciClient api, ListCache cache, KeptLists kept, CompartmentTree tree) {
        this.api = api;
        this.calls = new ListCalls(api);
        this.cache = cache;
        this.kept = kept;
        this.tree = tree;
    }

    /** A list that was refused is kept as an empty one, so the reason must be kept with it. */
    public void adoptRefusalsOf(CompartmentLister earlier) {
        refusedWhereSkipped.putAll(earlier.refusedWhereSkipped);
        notOffered.putAll(earlier.notOffered);
    }

    public Stream<String> notes() {
        return notOffered.values().stream();
    }

    public boolean mayNotBeOffered(OciType type, String region) {
        return notOffered.containsKey(type + " " + region);
    }

    public Optional<String> unseenWhereSkipped(OciType type, String region) {
        return Optional.ofNullable(refusedWhereSkipped.get(type + " " + region));
    }

    /** What the credential lacks, if a compartment refused to list this optional type. */
    public Optional<String> whyRefused(OciType type) {
        List<String> names = refused.get(type).stream().sorted().toList();
        return Optional.of("OCI refuses the list in " + Words.some(names) + ", which needs '" + type.readAccess() + "'")
                .filter(any -> !names.isEmpty());
    }

    public List<OciDocument> in(OciType type, String region, String compartment) {
        KeptLists.ListId list = new KeptLists.ListId(type, region, compartment);
        kept.add(list);
        return cache.once(
                list.key(),
                type.plural() + " of compartment " + tree.compartments().name(compartment) + " in " + region,
                type.service().host(region),
                () -> unlessNotOffered(type, region, compartment),
                failure -> {
                    boolean leftOut =
                            type.is(OciType.Quirk.OPTIONAL) && (failure.status() == 403 || failure.status() == 404);
                    if (leftOut) {
                        refused.put(type, tree.compartments().name(compartment));
                    }
                    return !leftOut;
                });
    }

    /** OCI refuses a list in the same way for a missing right and for a service that is not there. */
    private List<OciDocument> unlessNotOffered(OciType type, String region, String compartment) {
        List<OciDocument> rows;
        try {
            rows = filters(type, region).stream()
                    .flatMap(filter -> calls.rows(type, region, compartment, filter))
                    .toList();
        } catch (CloudFailure e) {
            if (e.status() != 403 && e.status() != 404) {
                throw e;
            }
            if (tree.compartments().isOracles(compartment)) {
                return List.of();
            }
            if (tree.skips(compartment)) {
                refusedWhereSkipped.put(
                        type + " " + region,
                        "A skipped compartment refuses to list its " + type.plural()
                                + ", and one of them could use it");
                return List.of();
            }
            if (type.sameRightsAs()
                    .filter(other -> Read.of(() -> calls.rows(other, region, compartment, "")) instanceof Read.Done<?>)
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

    private List<String> filters(OciType type, String region) {
        return type.is(OciType.Quirk.LISTED_BY_DOMAIN)
                ? domains(region).stream()
                        .map(domain -> "&availabilityDomain=" + Urls.escaped(domain.name()))
                        .toList()
                : type.filters();
    }

    private List<OciDocument> domains(String region) {
        return cache.once(
                "domains " + region,
                "availability domains of " + region,
                Service.IDENTITY.host(region),
                () -> calls.domains(region));
    }
}

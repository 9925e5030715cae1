package dev.fallow.cloud.oci;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.fallow.cloud.oci.client.Compartments;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.model.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The objects around a resource, from one round of reads. A list is complete, or asking for it throws {@link
 * CloudFailure}.
 */
public abstract class OciInventory {
    private record Index(OciType type, String region, String field) {}

    private final Map<Index, ListMultimap<String, OciDocument>> indexes = new ConcurrentHashMap<>();

    /** The objects of this type in every compartment, except deleted ones. */
    public abstract List<OciDocument> all(OciType type, String region);

    /** The objects of this type in the resource's compartment, and possibly others. */
    public abstract List<OciDocument> beside(OciType type, OciDocument resource);

    /**
     * The ids of the objects that OCI lists under a parent, such as a pool's instances.
     *
     * @param sharedField has the same value in the parent and in each child
     */
    public abstract List<String> children(OciDocument parent, OciType type, String sharedField);

    /**
     * The objects that OCI lists only for one parent, such as a DB system's nodes.
     *
     * @param field holds the parent's id in each of them
     */
    public List<OciDocument> listedFor(OciDocument parent, OciType type, String field) {
        return naming(type, field, parent);
    }

    public abstract Compartments compartments();

    /** Whether the account says to leave this compartment alone. */
    boolean skips(String compartment) {
        return false;
    }

    /** Why something of this type may exist unseen, in a compartment that is skipped and refused its list. */
    Optional<String> unseenWhereSkipped(OciType type, String region) {
        return Optional.empty();
    }

    /** The objects, in any compartment, that have this resource's id in a field of this name, at any depth. */
    public final List<OciDocument> naming(OciType type, String field, OciDocument resource) {
        return naming(type, field, resource.id(), resource.region());
    }

    public final List<OciDocument> naming(OciType type, String field, String id, String region) {
        return indexes.computeIfAbsent(new Index(type, region, field), this::build)
                .get(Words.lower(id));
    }

    /** Looks in its neighbour's compartment first, which usually spares listing the others. */
    public final Optional<OciDocument> find(OciType type, String id, OciDocument neighbour) {
        Predicate<OciDocument> wanted = document -> document.id().equalsIgnoreCase(id);
        return beside(type, neighbour).stream()
                .filter(wanted)
                .findFirst()
                .or(() -> all(type, neighbour.region()).stream().filter(wanted).findFirst());
    }

    private ListMultimap<String, OciDocument> build(Index index) {
        ListMultimap<String, OciDocument> byValue = ArrayListMultimap.create();
        for (OciDocument document : all(index.type(), index.region())) {
            document.json().findValuesAsText(index.field()).stream()
                    .map(Words::lower)
                    .distinct()
                    .forEach(value -> byValue.put(value, document));
        }
        return byValue;
    }
}

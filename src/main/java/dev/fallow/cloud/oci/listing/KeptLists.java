package dev.fallow.cloud.oci.listing;

import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Tracks which compartments' lists a round holds, so that the next round can keep those that have not changed. */
public final class KeptLists {
    /** Which list of one compartment it is. */
    public record ListId(OciType type, String region, String compartment) {
        String key() {
            return type + " " + region + " " + compartment;
        }
    }

    private final Set<ListId> listed = ConcurrentHashMap.newKeySet();
    private final ListCache cache;

    public KeptLists(ListCache cache) {
        this.cache = cache;
    }

    void add(ListId list) {
        listed.add(list);
    }

    public void adopt(KeptLists earlier, BiPredicate<ListId, List<OciDocument>> stillGood) {
        for (ListId list : earlier.listed) {
            earlier.cache
                    .get(list.key())
                    .filter(documents -> stillGood.test(list, documents))
                    .ifPresent(documents -> {
                        listed.add(list);
                        cache.put(list.key(), documents);
                    });
        }
    }

    /** Puts a direct read in the place of what any list gave, which may be that of a compartment that it has since left. */
    public void replace(OciDocument document) {
        for (ListId list : listed) {
            if (list.type().equals(document.type()) && list.region().equals(document.region())) {
                cache.get(list.key())
                        .ifPresent(documents -> cache.put(
                                list.key(),
                                Stream.concat(
                                                documents.stream()
                                                        .filter(other ->
                                                                !other.id().equals(document.id())),
                                                Stream.of(document)
                                                        .filter(one -> !one.isGone()
                                                                && one.compartment()
                                                                        .equals(list.compartment())))
                                        .toList()));
            }
        }
    }

    public boolean hasListed(OciDocument document) {
        return cache.get(new ListId(document.type(), document.region(), document.compartment()).key()).stream()
                .flatMap(List::stream)
                .anyMatch(other -> other.id().equals(document.id()));
    }

    public int count() {
        return listed.size();
    }
}

package dev.fallow.cloud.oci.listing;

import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciHttp;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The lists of one round of reads. Each is fetched once, and one that failed is not tried again. */
public final class ListCache {
    private final String account;
    private final Map<String, List<OciDocument>> lists = new ConcurrentHashMap<>();
    private final Map<String, CloudFailure> failures = new ConcurrentHashMap<>();
    private final Map<String, CloudFailure> silentHosts = new ConcurrentHashMap<>();
    private final Set<ReadProblem> problems = ConcurrentHashMap.newKeySet();

    public ListCache(String account) {
        this.account = account;
    }

    Optional<List<OciDocument>> get(String key) {
        return Optional.ofNullable(lists.get(key));
    }

    void put(String key, List<OciDocument> documents) {
        lists.put(key, documents);
    }

    Optional<CloudFailure> failure(String key) {
        return Optional.ofNullable(failures.get(key));
    }

    public List<ReadProblem> problems() {
        return problems.stream()
                .sorted(Comparator.comparing(ReadProblem::toString))
                .toList();
    }

    /** A host that gave no answer is not asked again in this round, or each compartment would wait for it in turn. */
    public List<OciDocument> once(String key, String part, String host, Supplier<List<OciDocument>> listing) {
        return once(key, part, host, listing, failure -> true);
    }

    /** @param isProblem whether a failure makes the whole listing incomplete */
    List<OciDocument> once(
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
                        account, OciHttp.isSilence(e) && !host.isEmpty() ? "anything from " + host : part, e.reason()));
            }
            failures.put(key, failure);
            if (OciHttp.isSilence(e)) {
                silentHosts.put(host, failure);
            }
            throw failure;
        }
    }
}

package dev.fallow.scan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.fallow.model.Words;
import dev.fallow.model.finding.PossibleSaving;
import dev.fallow.model.finding.Verdict;
import java.util.IdentityHashMap;
import java.util.Optional;

/** Collects a scan's savings as they are found, since a pool can be read before its cluster. */
final class SharedCosts {
    private final ListMultimap<String, PossibleSaving> byResource = ArrayListMultimap.create();
    private final IdentityHashMap<Scan.Item, PossibleSaving> byItem = new IdentityHashMap<>();

    void see(Scan.Item item, Verdict verdict) {
        PossibleSaving.of(verdict).ifPresent(saving -> {
            byResource.put(Words.lower(item.resource()), saving);
            byItem.put(item, saving);
        });
    }

    Scan.Item countedOnce(Scan.Item item) {
        return item.kind()
                .pricedWithin(item.resource())
                .flatMap(whole ->
                        Optional.ofNullable(byItem.get(item)).map(own -> own.besides(byResource.get(whole).stream())))
                .filter(less -> !less.equals(item.monthlySaving()))
                .map(less -> item.saving(less, PossibleSaving.WHY_LESS))
                .orElse(item);
    }
}

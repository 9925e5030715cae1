package dev.fallow.health;

import java.util.Set;

/**
 * A problem as a check finds it.
 *
 * @param members the resources that it covers, so that one that has long been known does not hide a new one. For stuck
 *     notices they are the failing addresses.
 * @param alerts false while it may yet pass by itself
 */
record Sighting(Problem problem, Set<String> members, boolean alerts) {
    static Sighting of(Problem problem) {
        return new Sighting(problem, Set.of(), true);
    }
}

package dev.coppice.internal.limit;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A runtime's limits, by name. An environment variable can spell neither case nor dashes, so they do not count. */
public final class Limits {

    private final Map<String, FairLimit> bySpelling = new HashMap<>();
    private final List<FairLimit> all;

    public Limits(List<FairLimit> limits) {
        this.all = List.copyOf(limits);
        for (FairLimit limit : limits) {
            bySpelling.put(limit.name(), limit);
            bySpelling.put(canonical(limit.name()), limit);
        }
    }

    public static String canonical(String name) {
        StringBuilder letters = new StringBuilder();
        name.toLowerCase(Locale.ROOT).codePoints().filter(Character::isLetterOrDigit).forEach(letters::appendCodePoint);
        return letters.toString();
    }

    public FairLimit get(String name) {
        FairLimit limit = bySpelling.get(name);
        if (limit == null) {
            limit = bySpelling.get(canonical(name));
        }
        if (limit == null) {
            throw new IllegalArgumentException("There is no limit named '" + name + "'. The known limits are "
                    + all.stream().map(FairLimit::name).toList() + ". Set coppice.limits." + name + ".permits.");
        }
        return limit;
    }

    public List<FairLimit> all() {
        return all;
    }
}

package dev.coppice.autoconfigure.propagation;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.spi.InvalidSettingException;
import java.util.stream.Stream;
import org.springframework.util.PatternMatchUtils;

/** Says who is sent a {@link CallContext}, and whether one is accepted. */
public final class Propagation {

    private final String[] listed;
    private final boolean accepts;

    public Propagation(CoppiceProperties.Propagation settings) {
        this.listed = settings.sendTo().stream().flatMap(Authorities::items).map(Propagation::check)
                .toArray(String[]::new);
        this.accepts = settings.accept();
    }

    private static String check(String typed) {
        if (Authorities.parse(typed) instanceof String pattern) {
            return pattern;
        }
        throw new InvalidSettingException("coppice.propagation.send-to has '" + typed + "'.",
                "Set it to hosts, patterns or client groups, such as stock:8080 or *.shop.internal, with no path.");
    }

    public boolean sends() {
        return listed.length > 0;
    }

    public boolean accepts() {
        return accepts;
    }

    public boolean sendsTo(String authority) {
        return PatternMatchUtils.simpleMatchIgnoreCase(listed, authority)
                || PatternMatchUtils.simpleMatchIgnoreCase(listed, Authorities.hostOf(authority));
    }

    /** A pattern is for hosts, and matches no group. */
    public boolean sendsToGroup(String group) {
        return Stream.of(listed).anyMatch(group::equalsIgnoreCase);
    }
}

package dev.coppice.autoconfigure.web.rules;

import dev.coppice.autoconfigure.httpclient.HttpMethods;
import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;

/** The header in which services tell each other how many milliseconds are left. */
public record DeadlineHeader(String name) {

    private static final Pattern MILLIS = Pattern.compile("[0-9]{1,12}");

    /** The time that a value allows. A missing or malformed one sets no bound. */
    public static @Nullable Duration parse(@Nullable String value) {
        return value != null && MILLIS.matcher(value.strip()).matches()
                ? Duration.ofMillis(Long.parseLong(value.strip())) : null;
    }

    public void write(HttpHeaders headers, HttpMethod method) {
        Optional<Duration> own = Optional.ofNullable(Caller.current())
                .flatMap(caller -> caller.timeForCall(!HttpMethods.isSafe(method.name())));
        Stream.concat(own.stream(), Stream.ofNullable(parse(headers.getFirst(name))))
                .min(Comparator.naturalOrder()).ifPresent(left -> headers.set(name, Long.toString(left.toMillis())));
    }
}

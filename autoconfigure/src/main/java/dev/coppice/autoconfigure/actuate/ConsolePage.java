package dev.coppice.autoconfigure.actuate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;

/** Puts the console's files together. As one answer, it needs no other route to be exposed, permitted or proxied. */
final class ConsolePage {

    private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");

    private ConsolePage() {}

    static String assemble() {
        return INCLUDE.matcher(read("page.html"))
                .replaceAll(include -> Matcher.quoteReplacement(read(include.group(1))));
    }

    private static String read(String file) {
        try {
            return new ClassPathResource("console/" + file, ConsolePage.class)
                    .getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

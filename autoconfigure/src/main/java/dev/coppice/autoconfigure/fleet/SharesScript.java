package dev.coppice.autoconfigure.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.autoconfigure.settings.Keys;
import java.net.URLEncoder;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** The script that allocates the shares, and the names that it is given. */
final class SharesScript {

    static final String PATH = "dev/coppice/autoconfigure/fleet/shares.lua";
    static final RedisScript<String> SCRIPT =
            RedisScript.of(new ClassPathResource(PATH, SharesScript.class.getClassLoader()), String.class);

    private SharesScript() {}

    /** The braces put an application's keys in one slot of a cluster, so that one call can have them all. */
    static String key(String application, String limit) {
        return "coppice:v1:{" + escape(application) + "}:" + escape(Keys.canonical(limit));
    }

    static String escape(String name) {
        return URLEncoder.encode(name, UTF_8);
    }

    /** One run of the script. Its arguments include a number, so no two are equal. */
    record Call(List<String> keys, List<String> arguments) {}
}

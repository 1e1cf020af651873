package dev.coppice.sample.products;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import javax.crypto.KeyGenerator;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import org.springframework.stereotype.Component;

/** Stands for a vendor's client of a hardware security module: slow, and blocking whichever thread calls it. */
@Component
class Hsm {
    private static final String ALGORITHM = "HmacSHA256";
    private static final Duration LATENCY = Duration.ofMillis(10);

    private final SecretKey key = KeyGenerator.getInstance(ALGORITHM).generateKey();

    Hsm() throws GeneralSecurityException {}

    String sign(String text) throws GeneralSecurityException, InterruptedException {
        Thread.sleep(LATENCY);
        Mac mac = Mac.getInstance(ALGORITHM);
        mac.init(key);
        return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    }
}

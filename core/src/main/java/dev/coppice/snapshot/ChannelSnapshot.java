package dev.coppice.snapshot;

/**
 * One named channel.
 *
 * @param depth the buffered items
 * @param capacity how many can be buffered
 * @param waitingSenders the senders that wait for room
 * @param waitingReceivers the receivers that wait for an item
 * @param waits how often a sender has had to wait
 * @param refused how often a send has failed or timed out for lack of room
 * @param dropped the items that were discarded to make room
 */
public record ChannelSnapshot(
        int depth, int capacity, int waitingSenders, int waitingReceivers, long waits, long refused, long dropped) {}

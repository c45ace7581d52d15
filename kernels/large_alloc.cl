/* Each word is made from its 64-bit index, so an address that wraps at 4 GiB shows. */
kernel void large_fill(global uint *words, ulong first)
{
    ulong at = first + get_global_id(0);
    words[at] = (uint)at * 2654435761u + (uint)(at >> 16);
}

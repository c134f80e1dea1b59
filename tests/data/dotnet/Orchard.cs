// One method for each shape of inline tree. With REPLANTED, `Pack` may no longer be inlined.
using System.Runtime.CompilerServices;

namespace Orchard
{
    static class Crates
    {
        public static int Weigh(int apples) => apples * 170;
#if REPLANTED
        [MethodImpl(MethodImplOptions.NoInlining)]
#endif
        public static int Pack(int apples) => Weigh(apples) + 9;
        public static int Stack(int apples) => apples + 3;
        public static int Sort(int apples) => apples / 7;
        public static long Sort(long apples) => apples / 11;
        public static T Same<T>(T fruit) => fruit;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Inspect(int apples) => apples ^ 5;
        public static int Ship(int apples) => Inspect(apples) + 1;

        public static int Share(int apples)
        {
            try { return 100 / apples; }
            catch (System.DivideByZeroException) { return 0; }
        }
    }

    static class Harvest
    {
        const MethodImplOptions Keep = MethodImplOptions.NoInlining;

        // The events of these two have the same shape. Only the runtime's own tree tells them apart.
        [MethodImpl(Keep)] static int Nested(int n) => Crates.Pack(n);
        [MethodImpl(Keep)] static int Siblings(int n) => Crates.Stack(n) + Crates.Weigh(n);

        [MethodImpl(Keep)] static int RefusedInside(int n) => Crates.Ship(n);
        [MethodImpl(Keep)] static int RefusedLate(int n) => Crates.Stack(n) + Crates.Share(n);
        [MethodImpl(Keep)] static long Overloads(int n) => Crates.Sort(n) + Crates.Sort((long)n);
        [MethodImpl(Keep)] static T Pick<T>(T fruit) => Crates.Same(fruit);

        static void Main(string[] args)
        {
            // With an argument, the program runs for long enough to reach the last tier.
            for (int round = 0; round < (args.Length > 0 ? 6 : 1); round++)
            {
                for (int n = 1; n < 100; n++)
                {
                    Nested(n);
                    if (args.Length > 0) continue;
                    Siblings(n);
                    RefusedInside(n);
                    RefusedLate(n);
                    Overloads(n);
                    Pick(n);
                    Pick(0.5);
                }
                if (args.Length > 0) System.Threading.Thread.Sleep(400);
            }
        }
    }
}

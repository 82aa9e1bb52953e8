// Missing member: read_rows
#include <satl/core/dataset.hpp>

struct CustomMatrix {
    [[nodiscard]] satl::Index rows() const;
    [[nodiscard]] satl::Index cols() const;
#ifdef HAS_MEMBER
    void read_rows(satl::RowRange range, satl::RowBlock& block) const;
#endif
};

int main() { const satl::Dataset data(CustomMatrix{}); }

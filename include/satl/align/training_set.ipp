#include <satl/align/training_set.hpp>

namespace satl {

SATL_INLINE TrainingSet::TrainingSet(const LabelledRows& cells, Code type_count)
    : types_(cells.rows.rows(), no_code), moments_(type_count, cells.rows.cols()) {
    const Matrix& rows = cells.rows;
    std::vector<double> tiles((rows.rows() + tile_size - 1) / tile_size * tile_size * rows.cols());
    for (Index row = 0; row < rows.rows(); ++row) {
        double* const values = &tiles[get_tile_offset(row)];
        for (Index feature = 0; feature < rows.cols(); ++feature) {
            values[feature * tile_size] = rows(row, feature);
        }
    }
    tiles_ = std::make_shared<const std::vector<double>>(std::move(tiles));
    relabel(cells.types);
}

SATL_INLINE void TrainingSet::relabel(const Codes& types) {
    detail::validate_codes("types", types, std::ssize(types_), moments_.classes());
    std::vector<Indices> added_rows(moments_.classes());
    std::vector<Indices> removed_rows(moments_.classes());
    for (Index row = 0; row < std::ssize(types); ++row) {
        if (types[row] != types_[row] && types_[row] != no_code) {
            removed_rows[types_[row]].push_back(row);
        }
        if (types[row] != types_[row] && types[row] != no_code) {
            added_rows[types[row]].push_back(row);
        }
    }
    for (Code type = 0; type < moments_.classes(); ++type) {
        moments_.remove(type, unpack_rows(removed_rows[type]));
        moments_.add(type, unpack_rows(added_rows[type]));
    }
    types_ = types;
}

SATL_INLINE Matrix TrainingSet::project(const SphereMap& map) const {
    const Index row_count = std::ssize(types_);
    const Index axis_count = map.axes.cols();
    const Index padded_count =
        (axis_count + axis_group_size - 1) / axis_group_size * axis_group_size;
    Matrix weights = Matrix::Zero(moments_.width(), padded_count);
    for (Index feature = 0; feature < weights.rows(); ++feature) {
        std::copy_n(&map.axes(feature, 0), axis_count, &weights(feature, 0));
    }
    std::vector<TileColumn> products(padded_count, TileColumn::Zero());
    Matrix points(axis_count, row_count);
    for (Index first = 0; first < row_count; first += tile_size) {
        for (Index axis = 0; axis < padded_count; axis += axis_group_size) {
            multiply_tile(tiles_->data() + get_tile_offset(first), weights, axis, &products[axis]);
        }
        TileColumn squared_norms = TileColumn::Zero();
        for (Index axis = 0; axis < axis_count; ++axis) {
            products[axis] -= map.origin(axis);
            squared_norms += products[axis].square();
        }
        const TileColumn scale = squared_norms.max(1e-300).sqrt().inverse();
        const Index count = std::min(tile_size, row_count - first);
        for (Index axis = 0; axis < axis_count; ++axis) {
            products[axis] *= scale;
            std::copy_n(products[axis].data(), count, &points(axis, first));
        }
    }
    return points;
}

SATL_INLINE Matrix TrainingSet::unpack_rows(const Indices& indices) const {
    Matrix rows(std::ssize(indices), moments_.width());
    for (Index i = 0; i < rows.rows(); ++i) {
        const double* const values = tiles_->data() + get_tile_offset(indices[i]);
        for (Index feature = 0; feature < rows.cols(); ++feature) {
            rows(i, feature) = values[feature * tile_size];
        }
    }
    return rows;
}

SATL_INLINE void TrainingSet::multiply_tile(const double* tile, const Matrix& weights, Index axis,
                                            TileColumn* products) {
    // Separate variables stay in registers.
    TileColumn sum0 = TileColumn::Zero();
    TileColumn sum1 = sum0;
    TileColumn sum2 = sum0;
    TileColumn sum3 = sum0;
    for (Index feature = 0; feature < weights.rows(); ++feature) {
        const TileColumn values = TileColumn::Map(tile + feature * tile_size);
        sum0 += values * weights(feature, axis);
        sum1 += values * weights(feature, axis + 1);
        sum2 += values * weights(feature, axis + 2);
        sum3 += values * weights(feature, axis + 3);
    }
    products[0] = sum0;
    products[1] = sum1;
    products[2] = sum2;
    products[3] = sum3;
}

} // namespace satl

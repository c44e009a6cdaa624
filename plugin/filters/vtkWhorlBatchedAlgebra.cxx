#include "vtkWhorlBatchedAlgebra.h"

#include "support/Error.h"
#include "support/Tiles.h"
#include "support/Workspace.h"

#include <whorl/algebra.h>

#include <vtkDataSet.h>
#include <vtkObjectFactory.h>
#include <vtkTable.h>

#include <algorithm>
#include <cmath>

vtkStandardNewMacro(vtkWhorlBatchedAlgebra);

/// A and B have the shape (tuples, entries), and a shared A one tuple.
struct vtkWhorlBatchedAlgebra::Inputs {
  whorl_tensor A{}, B{};
  whorl_type Precision = WHORL_FLOAT32;
  vtkIdType Tuples = 0;
};

void vtkWhorlBatchedAlgebra::ComputeVectors(const Inputs &in, whorl::Workspace &workspace) {
  const bool isComplex = this->Operation != NORM && (in.A.is_complex || in.B.is_complex);
  const whorl_tensor result = workspace.Result(
      in.Precision, isComplex, this->Operation == CROSS ? whorl::Shape{in.Tuples, 3} : whorl::Shape{in.Tuples},
      in.Tuples);
  const unsigned flags = this->Transpose == TRANSPOSED ? 0 : WHORL_CONJUGATE_A;
  this->Check(this->Operation == DOT     ? whorl_dot_product(this->Context(), flags, &in.A, &in.B, &result)
              : this->Operation == CROSS ? whorl_cross_product(this->Context(), &in.A, &in.B, &result)
                                         : whorl_vector_norm(this->Context(), &in.A, &result));
}

int64_t vtkWhorlBatchedAlgebra::ComputeMatrices(const Inputs &in, whorl::Workspace &workspace) {
  using std::to_string;
  const int64_t aEntries = in.A.shape[1], bEntries = in.B.shape[1];
  const bool foldedA = this->Symmetric && aEntries == 6;
  const bool foldedB = this->Symmetric && bEntries == 6 && this->Operation != MATRIX_VECTOR;
  const std::string has = "A has " + to_string(aEntries) + " entries";
  if (this->Symmetric && !foldedA && !foldedB) {
    throw whorl::Error(has + " and B has " + to_string(bEntries) +
                       ", but a symmetric matrix has 6. Turn Symmetric off.");
  }
  int64_t rows = foldedA ? 3 : this->Rows != 0 ? this->Rows : std::llround(std::sqrt(aEntries));
  int64_t columns = foldedA || this->Rows == 0 ? rows : aEntries / rows;
  if (!foldedA && (rows < 0 || rows * columns != aEntries)) {
    throw whorl::Error(this->Rows != 0
                           ? has + ", which do not fill " + to_string(rows) + " rows. Set Rows to a divisor."
                           : has + ", which make no square matrix. Set Rows" +
                                 (aEntries == 6 ? ", or turn Symmetric on." : ", or check Complex."));
  }
  const auto asMatrices = [&](const whorl_tensor &flat, int64_t down, int64_t across) {
    whorl_tensor matrices = whorl::Reshaped(flat, {flat.shape[0], down, across});
    matrices.order = this->ColumnMajor ? WHORL_COLUMN_MAJOR : WHORL_ROW_MAJOR;
    return matrices;
  };
  const whorl_tensor a = foldedA ? in.A : asMatrices(in.A, rows, columns);
  unsigned flags = (foldedA ? WHORL_SYMMETRIC_A : 0) | (foldedB ? WHORL_SYMMETRIC_B : 0);
  if (this->Transpose != AS_STORED) {
    flags |= this->Transpose == ADJOINT ? WHORL_ADJOINT_A : WHORL_TRANSPOSE_A;
    std::swap(rows, columns);
  }

  const int64_t bColumns = foldedB ? 3 : this->Operation == MATRIX_VECTOR ? 1 : bEntries / columns;
  if (!foldedB && bColumns * columns != bEntries) {
    throw whorl::Error("A is " + to_string(rows) + " x " + to_string(columns) +
                       (this->Transpose == AS_STORED ? "" : " when transposed") + ", and B has " +
                       to_string(bEntries) + " entries. Choose a B with " +
                       (this->Operation == MATRIX_VECTOR ? "" : "a multiple of ") + to_string(columns) + ".");
  }
  const whorl_tensor b = foldedB ? in.B : asMatrices(in.B, columns, bColumns);
  const whorl_tensor result = asMatrices(
      workspace.Result(in.Precision, a.is_complex || b.is_complex, {in.Tuples, rows, bColumns}, in.Tuples),
      rows, bColumns);
  int64_t singular = 0;
  this->Check(this->Operation == SOLVE ? whorl_solve_matrix(this->Context(), flags, &a, &b, &result, &singular)
                                       : whorl_matrix_matrix(this->Context(), flags, &a, &b, &result));
  return singular;
}

void vtkWhorlBatchedAlgebra::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const whorl::Survey input(vtkDataObject::GetData(inputs[0]));
  vtkDataObject *output = vtkDataObject::GetData(outputs);
  const bool readsA = !this->SharesA(), readsB = this->Operation != NORM;
  const Selection a = readsA ? this->Chosen(input, FIRST_SLOT, "A") : Selection();
  const Selection b = readsB ? this->Chosen(input, SECOND_SLOT, "B") : Selection();
  if (readsA && readsB && a.Association != b.Association) {
    throw whorl::Error(
        "One of A and B is on the points and the other on the cells. Apply Cell Data to Point Data first.");
  }

  int64_t singular = 0, total = 0;
  const auto compute = [&](vtkDataObject *block, whorl::Workspace &workspace) {
    Inputs in;
    const auto read = [&](const Selection &chosen, int slot, const char *property) {
      const whorl::Numbers numbers = this->NumbersOf(block, chosen, slot, property);
      in.Precision = std::max(in.Precision, numbers.Precision());
      in.Tuples = numbers.Values->GetNumberOfTuples();
      return workspace.Read(numbers);
    };
    in.A = readsA ? read(a, FIRST_SLOT, "A") : this->TypedValues("Shared Matrix");
    in.A = readsA ? in.A : whorl::Reshaped(in.A, {1, in.A.shape[0]});
    in.B = readsB ? read(b, SECOND_SLOT, "B") : in.B;
    total += in.Tuples;
    if (this->Operation >= DOT) {
      this->ComputeVectors(in, workspace);
    } else {
      singular += this->ComputeMatrices(in, workspace);
    }
  };
  const Selection &leading = readsA ? a : b;
  this->ComputeEachBlock(input, output, leading, compute);
  if (this->Operation != SOLVE) {
    return;
  }
  const int64_t allSingular = singular, all = total;
  singular = total = 0;
  if (whorl::OnAnyRank(allSingular > 0)) { // solve the copies again, to take them off the counts
    for (const auto &copies : whorl::CopiesIn(input, leading.Association)) {
      if (copies->GetNumberOfRows() > 0 && copies->GetColumnByName(leading.Name.c_str())) {
        whorl::Workspace workspace = this->NewWorkspace();
        compute(copies, workspace);
      }
    }
  }
  singular = whorl::SumOverRanks(allSingular - singular);
  whorl::AddField(output, "SingularCount", {static_cast<double>(singular)}, VTK_ID_TYPE);
  if (singular > 0) {
    this->Warn(std::to_string(singular) + " of " + std::to_string(whorl::SumOverRanks(all - total)) +
               " matrices are singular. The result is NaN there.");
  }
}
